// Each pass applies a Chebyshev polynomial to every vector, and makes them orthonormal again. Its
// interval starts a little above their mean Rayleigh quotient, so the degree rises from pass to
// pass. The search ends when the quotient has stopped falling, or the steps are used up.
#include "solvers/multigrid/basis_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "fields/back_end/runtime.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "solvers/multigrid/coarse_algebra.hpp"
#include "solvers/parts.hpp"

namespace modqcd {
namespace {

using dense::Matrix;

/// The value of each polynomial at λ = 0. More would drown the other modes in the rounding of the
/// lowest.
constexpr double height = 200;

/// Bounds on how often N is applied to each vector, in all passes together.
constexpr int fewest_steps = 40;
constexpr int most_steps = 700;

/// A pass that leaves more than this share of the quotient is the last.
constexpr double least_fall = 0.7;

/// Few long passes narrow the spectrum more than many short ones, so the last pass takes all steps
/// that are left.
Chebyshev next_filter(double quotient, double top, int steps_left) {
  const Chebyshev wanted = Chebyshev::rising_to(height, std::min(2 * quotient, top / 2), top);
  return 3 * wanted.degree <= steps_left ? wanted : Chebyshev::of_degree(steps_left, height, top);
}

}  // namespace

BasisSearch::BasisSearch(LinearOperator& n, const Coordinate& block, int size,
                         Checkpoint& checkpoint)
    : n_(n), checkpoint_(checkpoint), basis_(n.space(), block, size) {
  if (const auto earlier = checkpoint.load(n.space())) {
    resume(*earlier);
    return;
  }
  quotient_ = top_of_spectrum(n);
  filter_ = next_filter(quotient_, quotient_, most_steps);
  const CountedRandom random(0, "block basis");
  for (int i = 0; i < size; ++i) fill_with_noise(basis_.vector(i), random, i);
}

const BlockBasis& BasisSearch::run() {
  while (!is_done()) {
    ChebyshevFilter filter(n_, filter_);
    for (; filtered_ < basis_.size(); ++filtered_) {
      offer_snapshot();
      filter.apply(basis_.vector(filtered_), basis_.vector(filtered_));
    }
    end_pass();
  }
  return basis_;
}

void BasisSearch::end_pass() {
  orthonormalise(Within::lattice);
  filtered_ = 0;
  steps_ += filter_.degree;
  const double before = std::exchange(quotient_, mean_rayleigh_quotient());
  if (steps_ < fewest_steps || (steps_ < most_steps && quotient_ < least_fall * before)) {
    filter_ = next_filter(quotient_, top(), most_steps - steps_);
    return;
  }
  filter_.degree = 0;
  // The pieces are nearly dependent, so a single orthonormalisation leaves them far from
  // orthonormal.
  orthonormalise(Within::each_block);
  orthonormalise(Within::each_block);
}

std::int64_t BasisSearch::applications() const {
  return std::int64_t{steps_} * basis_.size();
}

void BasisSearch::offer_snapshot() {
  checkpoint_.offer([this] {
    Snapshot snapshot;
    for (int i = 0; i < basis_.size(); ++i) {
      snapshot.vectors.push_back(basis_.vector(i));
      snapshot.revisions.push_back(2 * steps_ + (i < filtered_ ? 1 : 0));
    }
    snapshot.numbers = {1.0 * filter_.degree, filter_.from, filter_.to,
                        1.0 * filtered_,      1.0 * steps_, quotient_};
    return snapshot;
  });
}

void BasisSearch::resume(const Snapshot& snapshot) {
  for (int i = 0; i < basis_.size(); ++i) copy(snapshot.vectors.at(i), basis_.vector(i));
  wait_for_kernels();  // before the snapshot is freed
  auto next = [&, i = std::size_t{0}]() mutable { return snapshot.numbers.at(i++); };
  filter_ = {static_cast<int>(next()), next(), next()};
  filtered_ = static_cast<int>(next());
  steps_ = static_cast<int>(next());
  quotient_ = next();
}

double BasisSearch::mean_rayleigh_quotient() {
  double sum = 0;
  for (int i = 0; i < basis_.size(); ++i) {
    const FermionBlock v = basis_.vector(i);
    const FermionBlock image = n_.workspace()->scratch_like(v);
    n_.apply(v, image);
    sum += real_products(v, image).front() / real_products(v, v).front();
  }
  if (!std::isfinite(sum)) throw SolveError("the filter met NaN");
  // Rounding may take the quotient of zero modes below zero.
  return std::max(sum / basis_.size(), 1e-10 * top());
}

void BasisSearch::orthonormalise(Within within) {
  const CoarseLattice& lattice = basis_.coarse_lattice();
  const int size = basis_.size();
  const int pieces = BlockBasis::pieces_of_a_block * lattice.sites();
  const CoarseVectors shares = basis_.coarse_zeros(size);
  for_each_batch(size, max_batch, [&](int first, int count) {
    basis_.project(basis_.vectors()[first / max_batch], shares.columns(first, count));
  });
  const auto numbers =
      (within == Within::lattice ? shares : CoarseExchange(lattice).totals(shares)).to_host();
  const auto gram_of = [&](int piece) -> Matrix {
    return Eigen::MatrixXcf::Map(&numbers[std::size_t{1} * piece * size], size, size,
                                 Eigen::OuterStride<>(Eigen::Index{pieces} * size))
        .cast<std::complex<double>>();
  };

  std::vector<Matrix> factors;
  if (within == Within::lattice) {
    Matrix gram = Matrix::Zero(size, size);
    for (int piece = 0; piece < pieces; ++piece) gram += gram_of(piece);
    sum_over_ranks(n_.space().ranks(), gram);
    factors.push_back(dense::orthonormaliser(gram));
  } else {
    for (int piece = 0; piece < pieces; ++piece) {
      factors.push_back(dense::orthonormaliser(gram_of(piece)));
    }
  }

  const CoarseVectors c = coarse_vectors_of(pieces, size, size, [&](int piece, int i, int j) {
                            return factors[within == Within::lattice ? 0 : piece](i, j);
                          }).with_sites(lattice.sites());
  // A vector is made of earlier ones only, so the last can be replaced first.
  for (int batch = static_cast<int>(basis_.vectors().size()) - 1; batch >= 0; --batch) {
    const FermionBlock& vectors = basis_.vectors()[batch];
    const FermionBlock replacement = n_.workspace()->scratch_like(vectors);
    basis_.expand(c.columns(batch * max_batch, vectors.columns()), replacement);
    copy(replacement, vectors);
  }
  wait_for_kernels();  // before c is freed
}

}  // namespace modqcd

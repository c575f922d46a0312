#include "solvers/lanczos.hpp"

#include <fmt/format.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "comm/making_way.hpp"
#include "fields/five_dim/block_algebra.hpp"
#include "fields/five_dim/column_algebra.hpp"

namespace modqcd {
namespace {

using Matrix = Eigen::MatrixXcd;

constexpr int block = LanczosSettings::block;

/// A longer eigensolve reports at each restart.
constexpr double seconds_of_silence = 600;

constexpr int whole_blocks(int count) {
  return (count + block - 1) / block * block;
}

std::span<const std::complex<double>> entries(const Matrix& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

/// Takes from w its parts along an orthonormal basis, and returns their sizes.
Matrix project_out(Blocks basis, Blocks w) {
  const Coefficients products = inner_products(basis, w);
  Matrix parts = Matrix::Map(products.data(), std::ssize(basis), std::ssize(w));
  add_combinations(basis, entries(-parts), w);
  return parts;
}

/// Replaces w by the Q of w = Q R, and returns R.
Matrix orthonormalise(Blocks w) {
  Matrix r = Matrix::Zero(block, block);
  for (int j = 0; j < block; ++j) {
    const Blocks column = w.subspan(j, 1);
    r.col(j).head(j) = project_out(w.first(j), column);
    const double norm = std::sqrt(inner_products(column, column).front().real());
    if (!std::isfinite(norm + 1 / norm)) {
      throw SolveError(
          "the eigensolver met NaN, as it does if the Chebyshev degree is far too high or the "
          "interval ends below the highest eigenvalue");
    }
    r(j, j) = norm;
    scale(for_all_columns(1 / norm), column.front());
  }
  return r;
}

/// The eigensystem of the projected operator, largest first.
struct RitzPairs {
  Eigen::VectorXd values;
  Matrix vectors;
};

/// V and W, and T, of the Lanczos relation that BlockLanczos keeps. R is not needed to extend it.
struct Relation {
  std::vector<FermionBlock> vectors;
  Matrix t;
};

Relation empty_relation(const FermionSpace& space) {
  Relation relation;
  for (int i = 0; i < block; ++i) relation.vectors.push_back(starting_vector(space, i));
  orthonormalise(relation.vectors);
  return relation;
}

/// The numbers are the filter, the two counts, and then the lower triangle of T, row by row.
Snapshot snapshot_of(Relation relation, const LanczosOutcome& outcome) {
  const auto& [degree, from, to] = outcome.filter;
  std::vector<double> numbers{1.0 * degree, from, to, 1.0 * outcome.restarts,
                              static_cast<double>(outcome.applications)};
  for (int i = 0; i < relation.t.rows(); ++i) {
    for (const std::complex<double> entry : relation.t.row(i).head(i + 1)) {
      numbers.insert(numbers.end(), {entry.real(), entry.imag()});
    }
  }
  std::vector<int> revisions(relation.vectors.size(), outcome.restarts);
  return {std::move(relation.vectors), std::move(revisions), std::move(numbers)};
}

Relation resume(Snapshot snapshot, LanczosOutcome& outcome) {
  auto next = [&, i = std::size_t{0}]() mutable { return snapshot.numbers.at(i++); };
  outcome.filter = {static_cast<int>(next()), next(), next()};
  outcome.restarts = static_cast<int>(next());
  outcome.applications = static_cast<std::int64_t>(next());
  const auto size = std::ssize(snapshot.vectors) - block;
  Matrix t = Matrix::Zero(size, size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j <= i; ++j) t(i, j) = std::complex{next(), next()};
  }
  return {std::move(snapshot.vectors), std::move(t)};
}

/// Sets the outcome's filter, and its counts so far.
Relation start(LinearOperator& a, const LanczosSettings& settings, Checkpoint& checkpoint,
               LanczosOutcome& outcome) {
  if (auto earlier = checkpoint.load(a.space())) return resume(std::move(*earlier), outcome);
  const FilterChoice choice =
      settings.filter ? FilterChoice{*settings.filter}
                      : choose_filter(a, settings.count, [&] { checkpoint.stop_if_asked(); });
  outcome.filter = choice.polynomial;
  outcome.applications = choice.applications;
  return empty_relation(a.space());
}

/// Keeps P V = V T + W R E†, where P is the filter, V the first `size_` vectors, W the block after
/// them, and E picks the last block of V.
class BlockLanczos {
 public:
  BlockLanczos(LinearOperator& a, const Chebyshev& filter, int capacity, Relation start)
      : ranks_(a.space().ranks()),
        filter_(a, filter),
        vectors_(std::move(start.vectors)),
        size_(static_cast<int>(start.t.rows())),
        t_(Matrix::Zero(capacity, capacity)) {
    t_.topLeftCorner(size_, size_) = start.t;
    while (std::ssize(vectors_) < capacity + block) {
      vectors_.emplace_back(a.space(), 1, SolverPrecision::single);
    }
  }

  [[nodiscard]] int size() const { return size_; }

  /// It shares the vectors, which stay as they are until the next restart.
  [[nodiscard]] Relation relation() const {
    return {{vectors_.begin(), vectors_.begin() + size_ + block}, t_.topLeftCorner(size_, size_)};
  }

  /// Gram-Schmidt runs twice, since its first pass cancels most of the new block. All that it
  /// cancels lies in the last two blocks, except after a restart, which leaves T diagonal.
  void extend() {
    const bool has_restarted = t_.topLeftCorner(size_, size_).isDiagonal(0);
    const int coupled = has_restarted ? size_ + block : 2 * block;
    const Blocks last = Blocks(vectors_).subspan(size_, block);
    size_ += block;
    const Blocks basis = Blocks(vectors_).first(size_);
    const Blocks w = Blocks(vectors_).subspan(size_, block);
    for (int i = 0; i < block; ++i) filter_.apply(last[i], w[i]);

    Matrix column = Matrix::Zero(size_, block);
    column.bottomRows(coupled) = project_out(basis.last(coupled), w);
    const Matrix first_r = orthonormalise(w);
    column += project_out(basis, w).lazyProduct(first_r);
    r_ = orthonormalise(w).lazyProduct(first_r);
    t_.block(size_ - block, 0, block, size_) = column.adjoint();
  }

  /// The leader computes and broadcasts them, so that all ranks use the very same coefficients.
  [[nodiscard]] RitzPairs ritz_pairs() const {
    RitzPairs ritz{Eigen::VectorXd(size_), Matrix(size_, size_)};
    if (ranks_.is_leader()) {
      // It reads the lower triangle only.
      const Eigen::SelfAdjointEigenSolver<Matrix> solver(Matrix(t_.topLeftCorner(size_, size_)));
      ritz = {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
    }
    ranks_.broadcast(std::as_writable_bytes(std::span(ritz.values.data(), size_)));
    ranks_.broadcast(std::as_writable_bytes(std::span(ritz.vectors.data(), ritz.vectors.size())));
    return ritz;
  }

  /// How many of the first pairs are lifted by the filter and meet the tolerance.
  [[nodiscard]] int converged(const RitzPairs& ritz, double tolerance) const {
    int count = 0;
    while (count < size_ && ritz.values(count) > 1 &&
           r_.lazyProduct(ritz.vectors.col(count).tail(block)).norm() <=
               tolerance * ritz.values(count)) {
      ++count;
    }
    ranks_.broadcast(std::as_writable_bytes(std::span(&count, 1)));
    return count;
  }

  /// Shrinks the basis to the first Ritz vectors. The next step finds their coupling to W.
  void restart(const RitzPairs& ritz, int kept) {
    recombine(Blocks(vectors_).first(size_),
              entries(ritz.vectors).first(std::size_t{1} * size_ * kept));
    std::rotate(vectors_.begin() + kept, vectors_.begin() + size_, vectors_.end());
    t_.setZero();
    t_.diagonal().head(kept) = ritz.values.head(kept);
    size_ = kept;
  }

  std::vector<FermionBlock> take_basis() && {
    vectors_.erase(vectors_.begin() + size_, vectors_.end());
    return std::move(vectors_);
  }

 private:
  comm::Communicator ranks_;
  ChebyshevFilter filter_;
  std::vector<FermionBlock> vectors_;
  int size_;
  Matrix t_;
  Matrix r_;
};

[[noreturn]] void fail_to_converge(const LanczosOutcome& outcome, const RitzPairs& ritz,
                                   int converged, int wanted) {
  const auto lifted = (ritz.values.array() > 1).count();
  throw SolveError(fmt::format(
      "the eigensolver reached max_restarts with {} of {} modes converged; {}", converged, wanted,
      lifted < wanted ? fmt::format("it finds only {} eigenvalues below {:.4g}, where the "
                                    "Chebyshev interval starts",
                                    lifted, outcome.filter.from)
                      : "a larger basis converges faster"));
}

std::vector<FermionBlock> iterate(LinearOperator& a, const LanczosSettings& settings,
                                  Checkpoint& checkpoint, LanczosOutcome& outcome) {
  const int capacity = settings.basis_size();
  const int kept = whole_blocks(settings.count + (capacity - settings.count) / 4);
  Relation first = start(a, settings, checkpoint, outcome);
  BlockLanczos lanczos(a, outcome.filter, capacity, std::move(first));
  const Stopwatch watch;
  // Looking at the Ritz pairs takes a dense eigensolve, so it is done only every few blocks.
  const int interval = whole_blocks(settings.count / 40 + 1);
  for (;;) {
    checkpoint.offer([&] { return snapshot_of(lanczos.relation(), outcome); });
    lanczos.extend();
    outcome.applications += std::int64_t{block} * outcome.filter.degree;
    if (lanczos.size() < kept || (capacity - lanczos.size()) % interval != 0) continue;

    const RitzPairs ritz = lanczos.ritz_pairs();
    const int converged = lanczos.converged(ritz, settings.tolerance);
    if (converged >= settings.count) {
      lanczos.restart(ritz, settings.count);
      return std::move(lanczos).take_basis();
    }
    if (lanczos.size() < capacity) continue;
    if (outcome.restarts >= settings.max_restarts) {
      fail_to_converge(outcome, ritz, converged, settings.count);
    }
    if (watch.seconds() > seconds_of_silence && a.space().ranks().is_leader()) {
      log::note(fmt::format("the eigensolver has {} of {} modes after {:.0f} s", converged,
                            settings.count, watch.seconds()));
    }
    lanczos.restart(ritz, kept);
    ++outcome.restarts;
  }
}

}  // namespace

int LanczosSettings::basis_size() const {
  return whole_blocks(basis.value_or(smallest_basis(count) + count / 2 + 2 * block));
}

// Beside the basis there is the next block, and the room that recombining takes.
int LanczosSettings::vectors_needed() const {
  return basis_size() + block + 1;
}

std::string LanczosSettings::identity() const {
  const auto [degree, from, to] = filter.value_or(Chebyshev{});
  return fmt::format("lanczos: count {}, block {}, basis {}, filter {} {} {}", count, block,
                     basis_size(), degree, from, to);
}

LanczosOutcome lowest_eigenpairs(LinearOperator& a, const LanczosSettings& settings) {
  Checkpoint none;
  return lowest_eigenpairs(a, settings, none);
}

LanczosOutcome lowest_eigenpairs(LinearOperator& a, const LanczosSettings& settings,
                                 Checkpoint& checkpoint) {
  LanczosOutcome outcome;
  outcome.pairs = measure_eigenpairs(a, iterate(a, settings, checkpoint, outcome));
  if (outcome.pairs.values.back() > outcome.filter.to) {
    throw SolveError(
        fmt::format("the Chebyshev interval ends at {:.4g}, below the eigenvalue {:.4g}; it must "
                    "reach past the highest",
                    outcome.filter.to, outcome.pairs.values.back()));
  }
  return outcome;
}

Eigenpairs measure_eigenpairs(LinearOperator& a, std::vector<FermionBlock> vectors) {
  a.workspace()->trim();  // what the filter borrowed
  const std::array exact{a.workspace()->scratch(a.space(), 1, SolverPrecision::full),
                         a.workspace()->scratch(a.space(), 1, SolverPrecision::full)};
  const auto& [v, image] = exact;
  std::vector<double> values;
  std::vector<double> residuals;
  for (const FermionBlock& vector : vectors) {
    comm::offer_to_make_way();
    copy(vector, v);
    a.apply(v, image);
    const Coefficients products = inner_products(exact, {&v, 1});
    values.push_back(products[1].real() / products[0].real());
    add(for_all_columns(-values.back()), v, image);
    residuals.push_back(std::sqrt(squared_norms(image).front()));
  }

  std::vector<std::size_t> order(vectors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return values[i]; });
  Eigenpairs pairs;
  for (const std::size_t i : order) {
    pairs.vectors.push_back(std::move(vectors[i]));
    pairs.values.push_back(values[i]);
    pairs.residuals.push_back(residuals[i]);
  }
  return pairs;
}

}  // namespace modqcd

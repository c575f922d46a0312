#include "solvers/lanczos.hpp"

#include <fmt/core.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "solvers/filter_choice.hpp"

namespace modqcd {
namespace {

using Matrix = Eigen::MatrixXcd;

constexpr int block = HermitianOperator::block;

/// A longer eigensolve reports at each restart.
constexpr double seconds_of_silence = 600;

constexpr int whole_blocks(int count) {
  return (count + block - 1) / block * block;
}

std::span<const std::complex<double>> entries(const Matrix& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

/// Takes from w its parts along an orthonormal basis, and returns their sizes.
Matrix project_out(const comm::Communicator& ranks, Vectors basis, Vectors w) {
  const Coefficients products = inner_products(ranks, basis, w);
  Matrix parts = Matrix::Map(products.data(), std::ssize(basis), std::ssize(w));
  add_combinations(basis, entries(-parts), w);
  return parts;
}

/// Replaces w by the Q of w = Q R, and returns R.
Matrix orthonormalise(const comm::Communicator& ranks, Vectors w) {
  Matrix r = Matrix::Zero(block, block);
  for (int j = 0; j < block; ++j) {
    const Vectors column = w.subspan(j, 1);
    r.col(j).head(j) = project_out(ranks, w.first(j), column);
    const double norm = std::sqrt(inner_products(ranks, column, column).front().real());
    if (!std::isfinite(norm + 1 / norm)) {
      throw SolveError(
          "the eigensolver met NaN, as it does if the Chebyshev degree is far too high or the "
          "interval ends below the highest eigenvalue");
    }
    r(j, j) = norm;
    recombine(column, Coefficients{1 / norm});
  }
  return r;
}

/// The eigensystem of the projected operator, largest first.
struct RitzPairs {
  Eigen::VectorXd values;
  Matrix vectors;
};

/// Keeps P V = V T + W R E†, where P is the filter, V the first `size_` vectors, W the block after
/// them, and E picks the last block of V.
class BlockLanczos {
 public:
  BlockLanczos(HermitianOperator& a, const Chebyshev& filter, int capacity)
      : a_(a),
        ranks_(a.lattice().communicator),
        filter_(filter),
        t_(Matrix::Zero(capacity, capacity)) {
    for (int i = 0; i < block; ++i) vectors_.push_back(noise_vector(a, i));
    for (int i = 0; i < capacity; ++i) vectors_.emplace_back(a.vector_size());
    orthonormalise(ranks_, Vectors(vectors_).first(block));
  }

  [[nodiscard]] int size() const { return size_; }

  /// Gram-Schmidt runs twice, since its first pass cancels most of the new block.
  void extend() {
    const Vectors last = Vectors(vectors_).subspan(size_, block);
    size_ += block;
    const Vectors basis = Vectors(vectors_).first(size_);
    const Vectors w = Vectors(vectors_).subspan(size_, block);
    a_.filter(filter_, last, w);

    Matrix column = project_out(ranks_, basis, w);
    const Matrix first_r = orthonormalise(ranks_, w);
    column += project_out(ranks_, basis, w).lazyProduct(first_r);
    r_ = orthonormalise(ranks_, w).lazyProduct(first_r);
    t_.block(size_ - block, 0, block, size_) = column.adjoint();
  }

  /// The leader's, so that all ranks combine their parts alike.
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
    recombine(Vectors(vectors_).first(size_),
              entries(ritz.vectors).first(std::size_t{1} * size_ * kept));
    std::rotate(vectors_.begin() + kept, vectors_.begin() + size_, vectors_.end());
    t_.setZero();
    t_.diagonal().head(kept) = ritz.values.head(kept);
    size_ = kept;
  }

  std::vector<PlainVector> take_basis() && {
    vectors_.erase(vectors_.begin() + size_, vectors_.end());
    return std::move(vectors_);
  }

 private:
  HermitianOperator& a_;
  comm::Communicator ranks_;
  Chebyshev filter_;
  std::vector<PlainVector> vectors_;
  int size_ = 0;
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

std::vector<PlainVector> iterate(HermitianOperator& a, const LanczosSettings& settings,
                                 const std::function<void()>& between_steps,
                                 LanczosOutcome& outcome) {
  const int capacity = settings.basis_size();
  const int kept = whole_blocks(settings.count + (capacity - settings.count) / 4);
  BlockLanczos lanczos(a, outcome.filter, capacity);
  const Stopwatch watch;
  for (;; ++outcome.restarts) {
    while (lanczos.size() < capacity) {
      between_steps();
      lanczos.extend();
      outcome.applications += std::int64_t{block} * outcome.filter.degree;
    }
    const RitzPairs ritz = lanczos.ritz_pairs();
    const int converged = lanczos.converged(ritz, settings.tolerance);
    if (converged >= settings.count) {
      lanczos.restart(ritz, settings.count);
      return std::move(lanczos).take_basis();
    }
    if (outcome.restarts == settings.max_restarts) {
      fail_to_converge(outcome, ritz, converged, settings.count);
    }
    if (watch.seconds() > seconds_of_silence && a.lattice().communicator.is_leader()) {
      log::note(fmt::format("the eigensolver has {} of {} modes after {:.0f} s", converged,
                            settings.count, watch.seconds()));
    }
    lanczos.restart(ritz, kept);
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

LanczosOutcome lowest_eigenpairs(HermitianOperator& a, const LanczosSettings& settings,
                                 const std::function<bool()>& should_stop) {
  const auto between_steps = [&] {
    if (should_stop && a.lattice().communicator.any(should_stop())) {
      throw StoppedEarly("stopped during an eigensolve");
    }
  };
  const FilterChoice choice = settings.filter ? FilterChoice{*settings.filter}
                                              : choose_filter(a, settings.count, between_steps);
  LanczosOutcome outcome{
      .pairs = {}, .filter = choice.polynomial, .applications = choice.applications};
  outcome.pairs = measure_eigenpairs(a, iterate(a, settings, between_steps, outcome));
  if (outcome.pairs.values.back() > outcome.filter.to) {
    throw SolveError(
        fmt::format("the Chebyshev interval ends at {:.4g}, below the eigenvalue {:.4g}; it must "
                    "reach past the highest",
                    outcome.filter.to, outcome.pairs.values.back()));
  }
  return outcome;
}

Eigenpairs measure_eigenpairs(HermitianOperator& a, std::vector<PlainVector> vectors) {
  const comm::Communicator& ranks = a.lattice().communicator;
  const auto norm_of = [&](Vectors v) { return inner_products(ranks, v, v).front().real(); };
  const std::vector<PlainVector> images = make_vectors(block, a.vector_size());
  std::vector<double> values;
  std::vector<double> residuals;
  for (std::size_t first = 0; first < vectors.size(); first += block) {
    const std::size_t count = std::min<std::size_t>(block, vectors.size() - first);
    const auto expectations =
        a.apply(Vectors(vectors).subspan(first, count), Vectors(images).first(count));
    for (std::size_t i = 0; i < count; ++i) {
      const Vectors v = Vectors(vectors).subspan(first + i, 1);
      const Vectors image = Vectors(images).subspan(i, 1);
      values.push_back(expectations[i] / norm_of(v));
      add_combinations(v, Coefficients{-values.back()}, image);
      residuals.push_back(std::sqrt(norm_of(image)));
    }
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

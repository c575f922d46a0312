// Subspace iteration with a Chebyshev filter, on all time slices at once. Unlike Lanczos from one
// vector, it finds every copy of a degenerate eigenvalue.
#include "solvers/laplacian_modes.hpp"

#include <fmt/format.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "kernels/distillation/laplacian.hpp"
#include "solvers/chebyshev.hpp"

namespace modqcd {
namespace {

constexpr double tolerance = 1e-11;
/// Eigenvalues that are closer count as one.
constexpr double degeneracy = 1e-10;
constexpr double largest_eigenvalue = 12;
/// The most by which one pass of the filter amplifies one eigenvector relative to another. The
/// overlaps of the basis lose twice as many digits as this number has.
constexpr double largest_lift = 1e4;
constexpr double largest_degree = 200;
constexpr int most_passes = 1000;

/// The vectors beyond those wanted set the gap on which convergence depends.
int basis_size(int count) {
  return SliceVectors::bunch_size * SliceVectors::bunches_for(count + std::max(8, count / 4));
}

Eigen::Map<Eigen::MatrixXcd> on_slice(SliceMatrices& matrices, int t) {
  return {&matrices.entries[matrices.index(t)], matrices.rows, matrices.columns};
}

class SubspaceIteration {
 public:
  SubspaceIteration(const GaugeField& links, int count)
      : links_(links),
        slices_(links.lattice().extents()[time_direction]),
        count_(count),
        size_(static_cast<int>(std::min<SiteIndex>(
            basis_size(count), 3 * volume(links.lattice().extents()) / slices_))),
        basis_(links.lattice(), size_),
        work_(links.lattice(), size_),
        current_(links.lattice(), 1),
        other_(links.lattice(), 1),
        values_(size_, slices_),
        residuals_(size_, slices_) {
    exchange_spatial_halo(links_);
    basis_.fill_with_noise();
  }

  /// Turns the basis into the best eigenvectors that it spans, and measures them.
  void diagonalise() {
    apply_to_basis();
    SliceMatrices projected = overlaps(basis_, work_);
    SliceMatrices gram = overlaps(basis_, basis_);
    SliceMatrices weights(slices_, size_, size_);
    values_.setZero();
    // One rank solves each slice, so that all combine their parts alike.
    const comm::Communicator& ranks = links_.lattice().communicator;
    for (int t = ranks.rank(); t < slices_; t += ranks.size()) {
      const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXcd> solver(
          on_slice(projected, t), on_slice(gram, t));
      on_slice(weights, t) = solver.eigenvectors();
      values_.col(t) = solver.eigenvalues();
    }
    weights.sum_over(ranks);
    ranks.sum({values_.data(), static_cast<std::size_t>(values_.size())});
    combine(basis_, weights, 0, work_);
    std::swap(basis_, work_);
    measure_residuals();
  }

  /// Among the wanted vectors and those degenerate with them. NaN if any is.
  [[nodiscard]] double worst_residual() const {
    if (!residuals_.allFinite()) return std::nan("");
    double worst = 0;
    for (int t = 0; t < slices_; ++t) {
      worst = std::max(worst, residuals_.col(t).head(end_of_cluster(t, count_ - 1)).maxCoeff());
    }
    return worst;
  }

  void filter(const std::function<void()>& between_steps) {
    const auto [degree, from, to] = choose_polynomial();
    const double factor = -2 / (to - from);
    const double shift = (to + from) / (to - from);
    for (int bunch = 0; bunch < basis_.bunches(); ++bunch) {
      between_steps();
      basis_.load(bunch, other_);
      apply_laplacian(links_, other_, current_, {factor, shift, 0});
      for (int order = 1; order < degree; ++order) {
        apply_laplacian(links_, current_, other_, {2 * factor, 2 * shift, -1});
        std::swap(current_, other_);
      }
      basis_.store(bunch, current_);
    }
    applications_ += degree;
  }

  /// Rounding decides a vector's phase, and the basis among degenerate ones. Results of different
  /// runs must fit together, so vector i is turned towards noise vector i, within its cluster.
  [[nodiscard]] LaplacianModes result() const {
    work_.fill_with_noise();
    SliceMatrices towards_noise = overlaps(basis_, work_);
    SliceMatrices weights(slices_, size_, count_);
    LaplacianModes modes{{links_.lattice(), count_}, {}, {}, applications_};
    for (int t = 0; t < slices_; ++t) {
      auto chosen = on_slice(weights, t);
      for (int i = 0, first = 0, end = 0; i < count_; ++i) {
        if (i == end) first = std::exchange(end, end_of_cluster(t, i));
        chosen.col(i).segment(first, end - first) =
            on_slice(towards_noise, t).col(i).segment(first, end - first);
        for (int j = first; j < i; ++j) {
          chosen.col(i) -= chosen.col(j).dot(chosen.col(i)) * chosen.col(j);
        }
        chosen.col(i).normalize();
        modes.values.push_back(values_(i, t));
        modes.residuals.push_back(residuals_(i, t));
      }
    }
    combine(basis_, weights, 0, modes.vectors);
    return modes;
  }

 private:
  void apply_to_basis() {
    for (int bunch = 0; bunch < basis_.bunches(); ++bunch) {
      basis_.load(bunch, current_);
      apply_laplacian(links_, current_, other_);
      work_.store(bunch, other_);
    }
    ++applications_;
  }

  void measure_residuals() {
    apply_to_basis();
    SliceMatrices diagonal(slices_, size_, size_);
    for (int t = 0; t < slices_; ++t) on_slice(diagonal, t).diagonal().real() = -values_.col(t);
    combine(basis_, diagonal, 1, work_);
    SliceMatrices squares = overlaps(work_, work_);
    for (int t = 0; t < slices_; ++t) {
      residuals_.col(t) = on_slice(squares, t).diagonal().real().cwiseSqrt();
    }
  }

  /// The first vector past i whose eigenvalue differs from its predecessor's.
  [[nodiscard]] int end_of_cluster(int t, int i) const {
    while (i + 1 < size_ && values_(i + 1, t) - values_(i, t) < degeneracy) ++i;
    return i + 1;
  }

  /// The polynomial damps all eigenvalues above those of the basis. Where a degenerate eigenvalue
  /// fills the basis from the last wanted vector on, the margin keeps that outside the damped
  /// range.
  [[nodiscard]] Chebyshev choose_polynomial() const {
    const double wanted = values_.row(count_ - 1).maxCoeff();
    const double margin = 0.05 * (wanted - values_.minCoeff()) + 1e-3;
    const double from = std::max(values_.maxCoeff(), wanted + margin);
    const double to = std::max(largest_eigenvalue, from + 1);
    const double lowest = std::max(0.0, (values_.row(0) - 10 * residuals_.row(0)).minCoeff());
    const double degree =
        std::acosh(largest_lift) / std::acosh((to + from - 2 * lowest) / (to - from));
    return {static_cast<int>(std::clamp(degree, 1.0, largest_degree)), from, to};
  }

  GaugeField links_;
  int slices_;
  int count_;
  int size_;
  SliceVectors basis_;
  SliceVectors work_;
  FermionField current_;
  FermionField other_;
  Eigen::MatrixXd values_;  ///< a column for each slice
  Eigen::MatrixXd residuals_;
  int applications_ = 0;
};

}  // namespace

LaplacianModes lowest_laplacian_modes(const GaugeField& links, int count,
                                      const std::function<void()>& between_steps) {
  SubspaceIteration iteration(links, count);
  for (int pass = 0;; ++pass) {
    iteration.diagonalise();
    const double residual = iteration.worst_residual();
    if (residual <= tolerance) return iteration.result();
    if (std::isnan(residual) || pass == most_passes) {
      throw SolveError(fmt::format("their residual is {:.1e} after {} passes", residual, pass));
    }
    iteration.filter(between_steps);
  }
}

int laplacian_working_components(int count) {
  return 2 * (SliceVectors::components_for(basis_size(count)) + FermionField::site_components);
}

}  // namespace modqcd

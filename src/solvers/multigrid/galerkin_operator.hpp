#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kernels/coarse/block_basis.hpp"
#include "kernels/coarse/coarse_exchange.hpp"
#include "kernels/dirac/linear_operator.hpp"

namespace modqcd {

/// W† N W, as a small matrix from each coarse site to each of its neighbours. It is as accurate as
/// half precision, which is enough to find where its low modes lie.
class GalerkinOperator {
 public:
  /// How many columns apply() should get at once, to share the cost of reading its matrices.
  static constexpr int best_batch = 64;

  /// Applies N once to each component for each neighbour. `between_steps` may throw. Collective.
  GalerkinOperator(LinearOperator& n, const BlockBasis& basis,
                   const std::function<void()>& between_steps);

  [[nodiscard]] const CoarseLattice& lattice() const { return lattice_; }
  [[nodiscard]] int components() const { return components_; }
  [[nodiscard]] int neighbours() const { return static_cast<int>(displacements_.size()); }

  /// From totals to totals. Collective.
  void apply(const CoarseVectors& in, const CoarseVectors& out) const;

 private:
  CoarseLattice lattice_;
  int components_;
  std::vector<Coordinate> displacements_;
  CoarseExchange halo_;
  SiteList neighbour_sites_;  ///< [site][displacement]
  /// Totals, in one column with the components [displacement][column][row].
  CoarseVectors matrices_;
  mutable std::optional<CoarseVectors> gathered_;  ///< the input at those neighbours
};

}  // namespace modqcd

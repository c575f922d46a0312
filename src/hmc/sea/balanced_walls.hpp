#pragma once

#include <array>

#include "kernels/dirac/domain_wall_operator.hpp"
#include "kernels/forces/chiral_fields.hpp"

namespace modqcd::hmc {

/// An operator D whose walls have different masses is as hard to invert as if both had the lighter.
/// But with T = diag(t^s), T D T⁻¹ has the wall masses m+ / t^(Ls-1) and m- t^(Ls-1), and its other
/// hops along s change only by t. This chooses t to bring both masses towards √(m+ m-).
///
/// T commutes with the 4D hop, and is a mere number for a source of one chirality.
class BalancedWalls {
 public:
  /// Both masses must be positive.
  BalancedWalls(const QuarkAction& action, const std::array<double, 2>& wall_masses);

  /// The mass terms of T D T⁻¹.
  [[nodiscard]] const DomainWallOperator::Masses& masses() const { return masses_; }

  /// The wall weight with which to solve for T D T⁻¹.
  [[nodiscard]] double wall_weight() const { return wall_weight_; }

  /// The factor that turns P G P of T D T⁻¹ into that of D. G is the 4D propagator, and P projects
  /// on this chirality.
  [[nodiscard]] double factor(Chirality chirality) const {
    return chirality == Chirality::plus ? 1 / rise_ : rise_;
  }

 private:
  DomainWallOperator::Masses masses_;
  double rise_;  ///< t^(Ls-1)
  double wall_weight_;
};

}  // namespace modqcd::hmc

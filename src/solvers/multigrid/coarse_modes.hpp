#pragma once

#include <functional>

#include "solvers/multigrid/galerkin_operator.hpp"

namespace modqcd {

/// Turns coarse vectors of noise into orthonormal ones that roughly span the lowest modes of the
/// operator, whose spectrum ends below `top`. Both are totals; see CoarseVectors. `between_steps`
/// may throw. Collective.
CoarseVectors lowest_coarse_modes(const GalerkinOperator& a, CoarseVectors v, double top,
                                  const std::function<void()>& between_steps);

}  // namespace modqcd

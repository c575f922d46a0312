#pragma once

#include <functional>

#include "solvers/multigrid/galerkin_operator.hpp"

namespace modqcd {

/// Turns totals of noise into orthonormal ones that span about the lowest modes of the operator,
/// whose spectrum ends below `top`. `between_steps` may throw. Collective.
CoarseVectors lowest_coarse_modes(const GalerkinOperator& a, CoarseVectors v, double top,
                                  const std::function<void()>& between_steps);

}  // namespace modqcd

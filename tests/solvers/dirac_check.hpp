#pragma once

#include <span>
#include <vector>

#include "base/quark_action.hpp"
#include "base/solver_settings.hpp"
#include "fields/field.hpp"

namespace modqcd::dirac {

/// A 5D fermion as one 4D field for each slice.
using Slices = std::vector<FermionField>;

/// With D = A + H B, where H is the hopping part of Dw and A and B act on s alone, the solver works
/// on the odd sites (x + y + z + t odd) with M = 1 - H K H K and K = B A⁻¹.
enum class Operator { dirac, schur, schur_adjoint, normal };

/// Applies D, M, M† or M†M by the solver's own kernels to each input (at most 12, all in one
/// batch). All but D ignore the even sites and return zeros there. Collective.
std::vector<Slices> apply_for_check(Operator which, SolverPrecision precision,
                                    const GaugeField& links, const QuarkAction& action,
                                    std::span<const Slices> inputs);

}  // namespace modqcd::dirac

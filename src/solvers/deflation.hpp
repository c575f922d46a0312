#pragma once

#include <functional>
#include <vector>

#include "base/quark_action.hpp"
#include "fields/field.hpp"
#include "solvers/lanczos.hpp"
#include "solvers/schur_equations.hpp"

namespace modqcd {

/// Turns the eigenvectors v of M†M into w = v / √λ, which are all that deflation needs.
std::vector<PlainVector> weighted_modes(Eigenpairs pairs);

/// For each 4D source, the part of the solution of M y = b that lies in the weighted modes:
/// Σ_i w_i (w_i† M† b). All columns share two passes over the modes. Collective.
std::vector<PlainVector> starting_guesses(
    const GaugeField& links, const QuarkAction& action, Vectors modes, int columns,
    const std::function<void(int column, const FermionField& source)>& make_source);

/// Rounding and the errors of the modes leave some of them in the residual, and CG stalls when it
/// gets down to that. A solve in so many stages, deflated before each, never does.
int deflated_stages(double tolerance);

/// conjugate_gradient in those stages, from a starting guess that the equations already hold.
std::array<int, max_batch> deflated_conjugate_gradient(SchurEquations& equations,
                                                       const CgGoal& goal, Vectors modes);

}  // namespace modqcd

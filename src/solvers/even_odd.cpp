#include "solvers/even_odd.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "fields/five_dim/column_algebra.hpp"

namespace modqcd {

Iterations EvenOddInverter::solve(const FermionBlock& eta, const FermionBlock& psi,
                                  const Goal& goal) {
  const Solution solution = solve_for(RightHandSides::from(eta), d_.reduce_solution(psi), goal);
  copy(solution.psi, psi);
  return solution.iterations;
}

EvenOddInverter::Solution EvenOddInverter::solve_for(const RightHandSides& eta,
                                                     const FermionBlock& y, const Goal& goal) {
  // The reduced system's residual is the true one up to rounding, so leave room for that.
  constexpr double rounding = 2e-15;
  Goal reduced_goal = goal;
  reduced_goal.tolerance = std::max(goal.tolerance - rounding, goal.tolerance / 2);
  Iterations iterations{};
  {
    PerColumn source_norms{};
    const FermionBlock b = d_.reduce_source(eta, source_norms);
    reduced_goal.reference = goal.reference.value_or(source_norms);
    iterations = reduced_.solve(b, y, reduced_goal);
  }

  const FermionBlock psi = d_.expand_solution(eta, y);
  PerColumn residuals = d_.squared_residuals(eta, psi);
  for (int i = 0; i < eta.columns; ++i) {
    if (residuals[i] != 0) residuals[i] = std::sqrt(residuals[i] / (*reduced_goal.reference)[i]);
    if (!std::isfinite(residuals[i])) throw SolveError("the solver met NaN in its true residual");
    if (residuals[i] > goal.tolerance && !goal.may_end_at_limit) {
      throw SolveError(fmt::format(
          "the solver stagnated after {} iterations: rounding leaves a true residual of {:.2e}",
          iterations[i], residuals[i]));
    }
  }
  return {psi, residuals, iterations};
}

}  // namespace modqcd

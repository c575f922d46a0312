#include "solvers/inverter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"

namespace modqcd {

void solve_stage(Inverter& inverter, const FermionBlock& b, const FermionBlock& x, Goal goal,
                 std::string_view restart, Iterations& spent) {
  const int most_spent = *std::ranges::max_element(spent);
  goal.max_iterations -= most_spent;
  try {
    const Iterations taken = inverter.solve(b, x, goal);
    for (int i = 0; i < b.columns(); ++i) spent[i] += taken[i];
  } catch (const SolveError& error) {
    if (most_spent == 0) throw;
    throw SolveError(fmt::format("{} (counted from iteration {}, which began {})", error.what(),
                                 most_spent, restart));
  }
}

}  // namespace modqcd

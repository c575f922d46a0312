#include "solvers/deflation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fields/five_dim/block_algebra.hpp"
#include "fields/five_dim/column_algebra.hpp"

namespace modqcd {

std::vector<FermionBlock> weighted_modes(Eigenpairs pairs) {
  for (std::size_t i = 0; i < pairs.vectors.size(); ++i) {
    scale(for_all_columns(1 / std::sqrt(pairs.values[i])), pairs.vectors[i]);
  }
  return std::move(pairs.vectors);
}

void apply_low_inverse(Blocks modes, Blocks r) {
  const Coefficients parts = inner_products(modes, r);
  for (const FermionBlock& block : r) block.set_zero();
  add_combinations(modes, parts, r);
}

void LowModeGuesser::improve(const FermionBlock& b, const FermionBlock& x) {
  const FermionBlock r = a_.residual(b, x);
  a_.apply_adjoint(r, r);
  const FermionBlock& model = modes_.front();
  const FermionBlock step = a_.workspace()->scratch(model.space(), x.columns(), model.precision());
  copy(r, step);
  apply_low_inverse(modes_, {&step, 1});
  add(for_all_columns(1), step, x);
}

int deflated_stages(double tolerance) {
  constexpr double reach_of_a_stage = 2e-5;
  return std::max(1, static_cast<int>(std::ceil(std::log(tolerance) / std::log(reach_of_a_stage))));
}

Iterations DeflatedInverter::solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) {
  const int stages = goal.may_end_at_limit ? 1 : deflated_stages(goal.tolerance);
  Iterations iterations{};
  for (int stage = 1; stage <= stages; ++stage) {
    if (stage > 1 || !goal.starts_from_guess) guesser_.improve(b, x);
    Goal part = goal;
    part.tolerance = std::pow(goal.tolerance, static_cast<double>(stage) / stages);
    solve_stage(inner_, b, x, part, "a deflation", iterations);
  }
  return iterations;
}

}  // namespace modqcd

#include "solvers/deflation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "kernels/dirac/plain_order.hpp"
#include "solvers/domain_wall_system.hpp"

namespace modqcd {
namespace {

/// Sets each vector to M† b of its column.
void make_normal_sources(const GaugeField& links, const QuarkAction& action,
                         const std::function<void(int, const FermionField&)>& make_source,
                         Vectors out) {
  SchurEquations equations(links, action, SolverPrecision::half, 1);
  const int batch = lane_layout(SolverPrecision::full).columns;
  std::vector<FermionField> sources;
  for (int i = 0; i < batch; ++i) sources.emplace_back(links.lattice());
  for (int first = 0; first < std::ssize(out); first += batch) {
    const int count = std::min(batch, static_cast<int>(out.size()) - first);
    for (int i = 0; i < count; ++i) make_source(first + i, sources[i]);
    DomainWallSystem(equations, action, std::span(sources).first(count)).prepare();
    equations.exact().apply_adjoint(equations.gamma5_source(), equations.workspace());
    dirac::copy_from_columns(equations.exact().stencil().board(), Parity::odd,
                             equations.workspace(), out.subspan(first, count));
  }
}

/// r ← Σ_i w_i (w_i† r)
void apply_low_inverse(const comm::Communicator& ranks, Vectors modes, Vectors r) {
  const Coefficients parts = inner_products(ranks, modes, r);
  for (const PlainVector& vector : r) vector.numbers().set_zero();
  add_combinations(modes, parts, r);
}

/// CG ends with a reliable update, which leaves its residual in the workspace.
void deflate_again(SchurEquations& equations, Vectors modes, int columns) {
  const Checkerboard& board = equations.exact().stencil().board();
  const std::vector<PlainVector> vectors = make_vectors(columns, modes.front().size());
  dirac::copy_from_columns(board, Parity::odd, equations.workspace(), vectors);
  apply_low_inverse(board.lattice().communicator, modes, vectors);
  dirac::copy_to_columns(board, Parity::odd, vectors, equations.workspace());
  dirac::add(equations.workspace(), equations.solution());
}

}  // namespace

std::vector<PlainVector> weighted_modes(Eigenpairs pairs) {
  for (std::size_t i = 0; i < pairs.vectors.size(); ++i) {
    recombine({&pairs.vectors[i], 1}, Coefficients{1 / std::sqrt(pairs.values[i])});
  }
  return std::move(pairs.vectors);
}

std::vector<PlainVector> starting_guesses(
    const GaugeField& links, const QuarkAction& action, Vectors modes, int columns,
    const std::function<void(int column, const FermionField& source)>& make_source) {
  std::vector<PlainVector> vectors = make_vectors(columns, modes.front().size());
  make_normal_sources(links, action, make_source, vectors);
  apply_low_inverse(links.lattice().communicator, modes, vectors);
  return vectors;
}

int deflated_stages(double tolerance) {
  constexpr double reach_of_a_stage = 2e-5;
  return static_cast<int>(std::ceil(std::log(tolerance) / std::log(reach_of_a_stage)));
}

std::array<int, max_batch> deflated_conjugate_gradient(SchurEquations& equations,
                                                       const CgGoal& goal, Vectors modes) {
  const int stages = deflated_stages(goal.tolerance);
  std::array<int, max_batch> iterations{};
  for (int stage = 1; stage <= stages; ++stage) {
    if (stage > 1) deflate_again(equations, modes, goal.columns);
    const int spent = *std::ranges::max_element(iterations);
    CgGoal part = goal;
    part.tolerance = std::pow(goal.tolerance, static_cast<double>(stage) / stages);
    part.max_iterations -= spent;
    try {
      const auto taken = conjugate_gradient(equations, part);
      for (int i = 0; i < goal.columns; ++i) iterations[i] += taken[i];
    } catch (const SolveError& error) {
      if (spent == 0) throw;
      throw SolveError(
          fmt::format("{} (counted from a deflation at iteration {})", error.what(), spent));
    }
  }
  return iterations;
}

}  // namespace modqcd

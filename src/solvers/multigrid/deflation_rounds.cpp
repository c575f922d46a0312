#include "solvers/multigrid/deflation_rounds.hpp"

#include "fields/five_dim/column_algebra.hpp"
#include "kernels/dirac/walls.hpp"
#include "solvers/conjugate_gradient.hpp"
#include "solvers/parts.hpp"

namespace modqcd {

DeflationRound::DeflationRound(DomainWallOperator& d)
    : d_(d), n_(d.reduced()), smoother_(mode_smoother(top_of_spectrum(n_))) {}

void DeflationRound::correct(const FermionBlock& answer, const FermionBlock& solution) {
  const FermionBlock step = d_.workspace()->scratch(n_.space(), 1, SolverPrecision::single);
  copy(answer, step);
  damp(n_, smoother_, step);
  add(for_all_columns(1), step, solution);
}

DeflationRound::Outcome DeflationRound::advance(const FermionField& source,
                                                const FermionBlock& solution, Goal goal) {
  LinearOperator& a = d_.reduced();
  PerColumn source_norms{};
  const FermionBlock b = d_.reduce_source(Walls(d_, {&source, 1}).right_hand_sides(), source_norms);
  goal.reference = source_norms;
  goal.may_end_at_limit = true;
  const Iterations iterations =
      ConjugateGradient(a, SolverPrecision::half).solve(b, solution, goal);

  const FermionBlock r = a.residual(b, solution);
  a.apply_adjoint(r, r);
  FermionBlock question(n_.space(), 1, SolverPrecision::single);
  copy(r, question);
  damp(n_, smoother_, question);
  return {question, iterations.front()};
}

std::vector<FermionBlock> answers_to(Blocks questions, const CompressedModes& modes) {
  const FermionSpace& space = modes.basis.space();
  const CompressedInverse inverse(modes);
  Workspace workspace;
  auto answers = single_columns(space, columns_in(questions), SolverPrecision::single);
  for_each_batch(columns_in(questions), max_batch, [&](int first, int count) {
    const FermionBlock v = workspace.scratch(space, count, SolverPrecision::half);
    for (int i = 0; i < count; ++i) copy(questions[first + i], v.column(i));
    inverse.apply(v, v, workspace);
    for (int i = 0; i < count; ++i) copy(v.column(i), answers[first + i]);
  });
  wait_for_kernels();  // before the workspace is freed
  return answers;
}

}  // namespace modqcd

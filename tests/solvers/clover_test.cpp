#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "base/errors.hpp"
#include "kernels/dirac/quark_operator.hpp"
#include "solvers/bicgstab.hpp"
#include "solvers/conjugate_gradient.hpp"
#include "solvers/even_odd.hpp"
#include "solvers/problem.hpp"
#include "solvers/propagator_solver.hpp"
#include "support/reference_clover.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using reference::CloverAction;
using reference::Fermion;
using reference::Fermion5D;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr CloverAction wilson{.mass = 0.2};
constexpr CloverAction clover{.mass = 0.2, .csw_space = 1.3, .csw_time = 1.3};
/// With a twist, and with a boundary that no hop and no leaf crosses.
constexpr CloverAction anisotropic{0.1, 1.4, 0.8, 2.5, 1.2, {{{0.6, 0.8}, -1, 1, 0}}};

/// An action on a gauge field, for both the solver and the reference.
struct CloverProblem {
  CloverProblem(const Lattice& lattice, const CloverAction& given,
                ReducedForm form = ReducedForm::plain)
      : base{lattice, QuarkAction::clover(given.mass, given.csw_space, given.csw_time,
                                          {given.xi_0, given.nu})},
        exact(base.torus, base.links, given) {
    base.action.boundary = given.boundary;
    d = QuarkOperator::make(base.gauge_field(), base.action, {}, form);
  }

  [[nodiscard]] std::vector<Fermion5D> random_columns(int count) const {
    std::vector<Fermion5D> columns(count);
    for (int i = 0; i < count; ++i) columns[i] = {reference::random_fermion(base.torus, 2 + i)};
    return columns;
  }

  Problem base;
  reference::CloverOperator exact;
  std::unique_ptr<QuarkOperator> d;
};

Fermion times_gamma5(Fermion psi) {
  for (reference::Spinor& site : psi) site.bottomRows<2>() *= -1;
  return psi;
}

/// About ten times the rounding of the stored numbers; more in double, for the reference's own.
double tolerance(SolverPrecision precision) {
  if (precision == SolverPrecision::half) return 3e-4;
  return precision == SolverPrecision::single ? 1e-6 : 1e-14;
}

constexpr std::array precisions{SolverPrecision::half, SolverPrecision::single,
                                SolverPrecision::full};

/// D, D† and M, on two columns in each precision.
void expect_reference_values(const CloverProblem& problem) {
  const auto inputs = problem.random_columns(2);
  const Fermion& psi = inputs.back().front();
  const auto expect = [&](const char* name, const FermionSpace& space, const Fermion& expected,
                          const auto& apply) {
    for (const SolverPrecision precision : precisions) {
      const FermionBlock v = scattered_columns(space, precision, inputs);
      apply(v);
      EXPECT_LT(reference::relative_distance(gathered_columns(v).back(), {expected}),
                tolerance(precision))
          << name << " in " << name_of(precision) << ", " << describe(problem.base.lattice);
    }
  };
  QuarkOperator& d = *problem.d;
  expect("D", d.space(), problem.exact.apply(psi), [&](auto& v) { d.apply(v, v); });
  expect("D†", d.space(), times_gamma5(problem.exact.apply(times_gamma5(psi))),
         [&](auto& v) { d.apply_adjoint(v, v); });
  expect("M", d.reduced().space(), problem.exact.apply_schur(psi),
         [&](auto& v) { d.reduced().apply(v, v); });
}

TEST(CloverOperator, MatchesTheReferenceOnEverySplit) {
  for (const Lattice& lattice : solver_lattices()) expect_reference_values({lattice, anisotropic});
}

TEST(CloverOperator, MatchesTheReferenceWithAndWithoutItsCloverTerm) {
  expect_reference_values({small_lattice(), wilson});
  expect_reference_values({small_lattice(), clover});
}

TEST(CloverOperator, MatchesTheReferenceWhereItsBlocksAreIndefinite) {
  const CloverProblem problem(small_lattice(), {.mass = -3.9, .csw_space = 9, .csw_time = 9});
  const auto psi = problem.random_columns(1);
  const FermionBlock v =
      scattered_columns(problem.d->reduced().space(), SolverPrecision::full, psi);
  problem.d->reduced().apply(v, v);
  EXPECT_LT(reference::relative_distance(gathered_columns(v).front(),
                                         {problem.exact.apply_schur(psi.front().front())}),
            1e-10);
}

TEST(CloverOperator, IsRefusedIfItIsSingular) {
  Problem problem{small_lattice(), QuarkAction::clover(-4, 1)};
  for (auto& site : problem.links) site.fill(reference::ColourMatrix::Identity());
  EXPECT_THAT([&] { QuarkOperator::make(problem.gauge_field(), problem.action); },
              ThrowsMessage<InputError>(HasSubstr("singular")));
}

struct Outcome {
  Iterations iterations;
  bool has_stalled;
};

/// Solves D ψ = η, and has the reference confirm the residuals.
Outcome solve(const CloverProblem& problem, const std::vector<Fermion5D>& sources,
              SolverPrecision precision, const Goal& goal) {
  QuarkOperator& d = *problem.d;
  ConjugateGradient cg(d.reduced(), precision);
  BiCGStab bicgstab(d.reduced(), precision, cg);
  const FermionBlock eta = scattered_columns(d.space(), SolverPrecision::full, sources);
  const FermionBlock psi(d.space(), eta.columns(), SolverPrecision::full);
  const Iterations iterations = EvenOddInverter(d, bicgstab).solve(eta, psi, goal);

  const std::vector<Fermion5D> solutions = gathered_columns(psi);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (reference::dot(sources[i], sources[i]) == 0.0) {
      EXPECT_TRUE(solutions[i] == sources[i]);
    } else {
      EXPECT_LE(reference::relative_distance({problem.exact.apply(solutions[i][0])}, sources[i]),
                goal.tolerance)
          << "column " << i << " in " << name_of(precision);
    }
  }
  return {iterations, bicgstab.has_stalled()};
}

TEST(BiCGStab, ReachesDoublePrecisionForSourcesOfAnyKindInOneBatch) {
  const CloverProblem problem(small_lattice(), clover);
  auto sources = problem.random_columns(4);
  for (reference::Spinor& site : sources[0][0]) site *= 1e-25;
  for (reference::Spinor& site : sources[1][0]) site *= 1e25;
  for (reference::Spinor& site : sources[2][0]) site.setZero();
  sources[3][0] = reference::point_source(problem.base.torus, {1, 0, 1, 5}, 2, 1);
  for (const SolverPrecision precision : precisions) {
    const Outcome outcome = solve(problem, sources, precision, {.tolerance = 1e-12});
    EXPECT_FALSE(outcome.has_stalled) << name_of(precision);
    EXPECT_EQ(outcome.iterations[2], 0);
  }
}

// At this mass the spectrum surrounds zero.
TEST(BiCGStab, LeavesASolveThatStallsToCG) {
  const CloverProblem problem(small_lattice(), {.mass = -2.5, .csw_space = 1, .csw_time = 1});
  EXPECT_TRUE(solve(problem, problem.random_columns(1), SolverPrecision::single, {}).has_stalled);
}

TEST(CloverPropagator, SolvesByEachMethodAndByBiCGStabInFewestIterations) {
  const CloverProblem problem(small_lattice(), anisotropic);
  const auto sources = problem.random_columns(2);
  const auto iterations_by = [&](std::optional<SolverMethod> method) {
    const auto confirm = [&](int column, const FermionField& quark) {
      const Fermion image = problem.exact.apply(gathered<Fermion>(quark));
      EXPECT_LE(reference::relative_distance({image}, sources[column]), 1e-10);
    };
    PropagatorSolver solver(problem.base.gauge_field(), problem.base.action,
                            {.tolerance = 1e-10, .method = method});
    const SolveRequest request{
        2, [&](int column, const FermionField& eta) { scatter(eta, sources[column][0]); }, confirm};
    return solver.solve(request).columns.at(1).iterations;
  };
  const int by_default = iterations_by(std::nullopt);
  EXPECT_EQ(by_default, iterations_by(SolverMethod::bicgstab));
  EXPECT_LT(by_default, iterations_by(SolverMethod::cg));
  EXPECT_LT(by_default, iterations_by(SolverMethod::block));
}

TEST(BiCGStab, NamesWhyItFails) {
  const CloverProblem problem(small_lattice(), clover);
  auto sources = problem.random_columns(1);
  const auto expect_failure = [&](const Goal& goal, const char* words) {
    EXPECT_THAT([&] { solve(problem, sources, SolverPrecision::single, goal); },
                ThrowsMessage<SolveError>(HasSubstr(words)));
  };
  expect_failure({.max_iterations = 1}, "max_iterations after 1 iterations");
  expect_failure({.max_iterations = 4}, "counted from iteration 2, which began CG");
  expect_failure({.tolerance = 1e-20}, "stagnated");
  sources[0][0][3](1, 1) = std::nan("");
  expect_failure({}, "NaN");
}

}  // namespace
}  // namespace modqcd::test

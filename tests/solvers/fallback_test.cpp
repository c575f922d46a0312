#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "base/errors.hpp"
#include "solvers/domain_wall_system.hpp"
#include "solvers/problem.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using reference::Fermion;

/// The real equations, except that in the lowest precisions no step reaches the solution. As when
/// rounding wins, the iterated residual then falls and the true one does not.
class StallingEquations final : public NormalEquations {
 public:
  StallingEquations(NormalEquations& equations, int stalling_precisions)
      : equations_(equations), stalling_precisions_(stalling_precisions) {}

  PerColumn apply_to_direction() override { return equations_.apply_to_direction(); }
  PerColumn update_residual(const PerColumn& alpha) override {
    return equations_.update_residual(alpha);
  }
  void update_direction(const PerColumn& alpha, const PerColumn& beta) override {
    equations_.update_direction(step(alpha), beta);
  }
  Residuals refresh(const PerColumn& alpha) override { return equations_.refresh(step(alpha)); }
  bool raise_precision() override {
    if (!equations_.raise_precision()) return false;
    ++raises_;
    return true;
  }

  [[nodiscard]] int raises() const { return raises_; }

 private:
  [[nodiscard]] PerColumn step(const PerColumn& alpha) const {
    return raises_ < stalling_precisions_ ? PerColumn{} : alpha;
  }

  NormalEquations& equations_;
  int stalling_precisions_;
  int raises_ = 0;
};

/// Starts in half precision, checks the solution with the reference operator, and returns how
/// often the precision was raised.
int raises_to_solve(int stalling_precisions) {
  constexpr double tolerance = 1e-10;
  const Problem problem{small_lattice(), moebius(4)};
  const GaugeField links = problem.gauge_field();
  links.exchange_halo();
  const Fermion source = reference::random_fermion(problem.torus, 1);
  const std::vector sources{scattered<FermionField>(problem.lattice, source)};

  SchurEquations equations(links, problem.action, SolverPrecision::half, dirac::bundles_for(1));
  DomainWallSystem system(equations, problem.action, sources);
  const CgGoal goal{.columns = 1,
                    .reference = system.prepare(),
                    .tolerance = tolerance,
                    .max_iterations = 2000,
                    .before_iteration = [](int) {}};
  equations.reset();
  StallingEquations stalling(equations, stalling_precisions);
  conjugate_gradient(stalling, goal);
  system.reconstruct();

  reference::Fermion5D psi;
  const FermionField slice(problem.lattice);
  for (int s = 0; s < problem.action.ls(); ++s) {
    system.read_psi({0, s, s}, slice);
    psi.push_back(gathered<Fermion>(slice));
  }
  EXPECT_LE(problem.reference_operator().true_residual(psi, source), tolerance);
  return stalling.raises();
}

TEST(Fallback, KeepsHalfPrecisionWhileItConverges) {
  EXPECT_EQ(raises_to_solve(0), 0);
}

TEST(Fallback, GoesOnInSingleWhenHalfStalls) {
  EXPECT_EQ(raises_to_solve(1), 1);
}

TEST(Fallback, GoesOnInDoubleWhenSingleStallsToo) {
  EXPECT_EQ(raises_to_solve(2), 2);
}

TEST(Fallback, FailsWhenEveryPrecisionStalls) {
  EXPECT_THAT([] { raises_to_solve(3); },
              testing::ThrowsMessage<SolveError>(testing::HasSubstr("stagnated")));
}

}  // namespace
}  // namespace modqcd::test

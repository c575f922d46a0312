#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "base/errors.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "kernels/dirac/domain_wall_operator.hpp"
#include "kernels/dirac/walls.hpp"
#include "solvers/conjugate_gradient.hpp"
#include "solvers/even_odd.hpp"
#include "solvers/problem.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using reference::Fermion;

/// The real operator, except that in the lowest precisions it keeps the search direction to itself,
/// so that no step reaches the solution. As when rounding wins, the iterated residual then falls
/// and the true one does not.
class StallingOperator final : public LinearOperator {
 public:
  StallingOperator(LinearOperator& a, int stalling_precisions)
      : LinearOperator(a.space()), a_(a), stalling_precisions_(stalling_precisions) {}

  void apply(const FermionBlock& in, const FermionBlock& out, const Update& update) override {
    a_.apply(in, out, update);
  }
  void apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                     const Update& update) override {
    a_.apply_adjoint(in, out, update);
  }

  void apply_to_new(const NewDirection& direction, const FermionBlock& out,
                    const Update& update) override {
    if (static_cast<int>(out.precision()) >= stalling_precisions_) {
      return a_.apply_to_new(direction, out, update);
    }
    if (!p_ || p_->precision() != out.precision()) p_.emplace(space(), 1, out.precision());
    direction.next.set_zero();
    return a_.apply_to_new({direction.r, direction.beta, *p_, *p_}, out, update);
  }

 private:
  LinearOperator& a_;
  int stalling_precisions_;
  std::optional<FermionBlock> p_;
};

/// Starts in half precision, checks the solution with the reference operator, and returns how
/// often the precision was raised.
int raises_to_solve(int stalling_precisions) {
  constexpr double tolerance = 1e-10;
  const Problem problem{small_lattice(), moebius(4)};
  const Fermion source = reference::random_fermion(problem.torus, 1);
  const std::vector sources{scattered<FermionField>(problem.lattice, source)};

  DomainWallOperator d(problem.gauge_field(), problem.action);
  StallingOperator stalling(d.reduced(), stalling_precisions);
  ConjugateGradient cg(stalling, SolverPrecision::half);
  const auto solution = EvenOddInverter(d, cg).solve_for(
      Walls(d, sources).right_hand_sides(), {stalling.space(), 1, SolverPrecision::full},
      {.tolerance = tolerance, .max_iterations = 2000});

  EXPECT_LE(
      problem.reference_operator().true_residual(gathered_columns(solution.psi).at(0), source),
      tolerance);
  return static_cast<int>(cg.precision());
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

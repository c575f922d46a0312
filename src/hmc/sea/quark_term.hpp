#pragma once

#include <functional>
#include <string>

#include "hmc/action.hpp"
#include "hmc/sea/sea.hpp"
#include "kernels/dirac/linear_operator.hpp"

namespace modqcd::hmc {

/// What a quark term is made from.
struct TermSetup {
  const Sea& sea;
  Ratio ratio;
  int number;                       ///< tells its noise from that of the other terms
  std::function<void()> interrupt;  ///< called now and then during its solves

  [[nodiscard]] const SeaQuark& quark() const { return sea.quarks[ratio.quark]; }
};

/// The b of Q†Q x = b: one column in double precision.
struct NormalSource {
  FermionBlock b;
  PerColumn squared_norms;

  /// b = Q† v, in a block from Q's workspace. Collective.
  static NormalSource adjoint_times(LinearOperator& q, const FermionBlock& v);
};

/// A term that solves. It knows how accurate each solve must be, and where it may start.
class QuarkTerm : public Action {
 public:
  [[nodiscard]] int halo_depth() const final { return 1; }
  [[nodiscard]] std::int64_t iterations() const final { return iterations_; }

 protected:
  enum class Start { from_zero, from_guess };

  struct Accuracy {
    double tolerance;
    Start start;
  };

  explicit QuarkTerm(const TermSetup& setup);

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] Accuracy for_force(ForceUse use) const;
  /// The action's value does not move the links, so its solve cannot spoil reversibility and may
  /// start from the last force's solution.
  [[nodiscard]] Accuracy for_value() const { return {action_tolerance_, Start::from_guess}; }
  [[nodiscard]] Accuracy for_heat_bath() const { return {action_tolerance_, Start::from_zero}; }

  /// Q†Q x = b, with the best_wall_weight of Q.
  void solve(LinearOperator& q, double wall_weight, const NormalSource& source,
             const FermionBlock& x, Accuracy accuracy);

 private:
  int number_;
  std::string name_;
  SolverSettings solver_;
  double force_tolerance_;
  double action_tolerance_;
  std::function<void()> interrupt_;
  std::int64_t iterations_ = 0;
};

}  // namespace modqcd::hmc

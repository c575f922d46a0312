#pragma once

#include "solvers/inverter.hpp"

namespace modqcd {

/// Van der Vorst's stabilised biconjugate gradients, for an A on one parity whose spectrum keeps to
/// one side of zero, as that of a Wilson quark does. The iterations run in a lower precision, and
/// reliable updates recompute the residual in double precision.
///
/// The method may stall or diverge. It then prints a note and leaves this solve, and all later
/// ones, to conjugate gradients.
class BiCGStab final : public Inverter {
 public:
  BiCGStab(LinearOperator& a, SolverPrecision precision, Inverter& cg)
      : a_(a), precision_(precision), cg_(cg) {}

  Iterations solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) override;

  [[nodiscard]] bool has_stalled() const { return has_stalled_; }

  /// The blocks that it borrows in that precision. It borrows one more in at least single
  /// precision, and one in double.
  static constexpr int blocks_needed = 5;

 private:
  LinearOperator& a_;
  SolverPrecision precision_;
  Inverter& cg_;
  bool has_stalled_ = false;
};

}  // namespace modqcd

#pragma once

#include "solvers/inverter.hpp"

namespace modqcd {

/// Conjugate gradients on the normal equations A†A x = A†b, for any invertible A. The iterations
/// run in a lower precision, and reliable updates recompute the residual in double precision. If
/// they stall, it goes on in the next higher precision, and keeps that for its later solves.
class ConjugateGradient final : public Inverter {
 public:
  ConjugateGradient(LinearOperator& a, SolverPrecision precision) : a_(a), precision_(precision) {}

  Iterations solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) override;

  [[nodiscard]] SolverPrecision precision() const { return precision_; }

  /// The solution takes several steps at once, which saves most passes over it. This many search
  /// directions make that cost no more than about two passes an iteration.
  static int kept_directions(SolverPrecision precision);
  /// The blocks that it borrows in that precision. It borrows one more in double precision.
  static int blocks_needed(SolverPrecision precision) { return kept_directions(precision) + 2; }

 private:
  LinearOperator& a_;
  SolverPrecision precision_;
};

}  // namespace modqcd

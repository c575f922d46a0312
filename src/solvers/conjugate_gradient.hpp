#pragma once

#include "solvers/inverter.hpp"

namespace modqcd {

/// Conjugate gradients on the normal equations A†A x = A†b, for any invertible A. The iterations
/// run in a lower precision, and reliable updates recompute the residual in double precision. If
/// they stall, it goes on in the next higher precision, and keeps that for its later solves.
///
/// With the goal's wall weight G and no other preconditioner, it solves A† G A x = A† G b,
/// preconditioned by G⁻¹.
class ConjugateGradient final : public Inverter {
 public:
  /// A `preconditioner` is given up if it stalls in single precision too.
  ConjugateGradient(LinearOperator& a, SolverPrecision precision,
                    Preconditioner* preconditioner = nullptr)
      : a_(a), method_{precision, preconditioner} {}

  Iterations solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) override;

  [[nodiscard]] SolverPrecision precision() const { return method_.precision; }
  [[nodiscard]] bool is_preconditioned() const { return method_.preconditioner != nullptr; }

  /// How many search directions are kept, to be added to the solution together. That saves most
  /// passes over the solution: with this many, updating it costs about two passes an iteration at
  /// most. A preconditioned iteration takes so long that fewer will do.
  static int kept_directions(SolverPrecision precision, bool is_preconditioned = false);
  /// The blocks that it borrows in that precision. It borrows one more in double precision.
  static int blocks_needed(SolverPrecision precision, bool is_preconditioned = false) {
    return kept_directions(precision, is_preconditioned) + (is_preconditioned ? 3 : 2);
  }

  struct Method {
    SolverPrecision precision;
    Preconditioner* preconditioner;
    /// Keeps the number of search directions low after the preconditioner is given up, so that the
    /// solve takes no more memory.
    bool was_preconditioned = preconditioner != nullptr;
  };

 private:
  LinearOperator& a_;
  Method method_;
};

/// The same for A†A x = b, where b is not known as A† times a vector. The goal then bounds
/// |b - A†A x|, and its wall weight can only precondition, as G^(-1/2). A stall raises the
/// precision silently and for this solve alone, so no solve depends on an earlier one. Collective.
Iterations solve_normal_equations(LinearOperator& a, const FermionBlock& b, const FermionBlock& x,
                                  const Goal& goal, SolverPrecision precision);

}  // namespace modqcd

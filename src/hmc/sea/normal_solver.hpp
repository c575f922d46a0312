#pragma once

#include "base/solver_settings.hpp"
#include "kernels/dirac/linear_operator.hpp"

namespace modqcd::hmc {

/// One column in double precision.
struct NormalSource {
  FermionBlock b;
  double squared_norm;

  /// b = A† v, in a block from A's workspace. Collective.
  static NormalSource adjoint_times(LinearOperator& a, const FermionBlock& v);
};

enum class Start { from_zero, from_guess };

/// Solves A†A x = b by conjugate gradients, until |b - A†A x| ≤ tolerance |b|. The inverters of
/// src/solvers need the v of b = A† v, which for pseudofermions is as hard to find as x itself.
///
/// The iterations run in the settings' precision, or a higher one if they stall, between reliable
/// updates. No solve depends on an earlier one. Adds to `iterations`, and throws a SolveError for
/// NaN, stagnation or the iteration limit. Collective.
void solve_normal(LinearOperator& a, const NormalSource& source, const FermionBlock& x, Start start,
                  const SolverSettings& settings, std::int64_t& iterations);

}  // namespace modqcd::hmc

#pragma once

#include <vector>

#include "solvers/conjugate_gradient.hpp"
#include "solvers/multigrid/compressed_modes.hpp"

namespace modqcd {

/// An approximate inverse of N = A†A, as the sum of two levels:
///
///     p(N) + Σ_i u_i u_i†
///
/// The u_i are its compressed modes. The polynomial p is near 1/λ on the upper part of the
/// spectrum.
class TwoLevelPreconditioner final : public Preconditioner {
 public:
  /// `applications` is how often one iteration of the preconditioned CG applies N, including CG's
  /// own application. It is one more than the degree of p. `a` must outlive the preconditioner.
  /// Collective.
  TwoLevelPreconditioner(LinearOperator& a, const CompressedModes& modes, int applications);

  void apply(const FermionBlock& r, const FermionBlock& z) override;

 private:
  /// z += p(N) r
  void add_polynomial(const FermionBlock& r, const FermionBlock& z);

  NormalOperator n_;
  CompressedInverse low_inverse_;
  std::vector<ChebyshevStep> steps_;
};

}  // namespace modqcd

#pragma once

#include <vector>

#include "solvers/inverter.hpp"
#include "solvers/lanczos.hpp"

namespace modqcd {

/// Turns the eigenvectors v of A†A into w = v / √λ, which are all that deflation needs.
std::vector<FermionBlock> weighted_modes(Eigenpairs pairs);

/// r ← Σ_i w_i (w_i† r): the inverse of A†A within the weighted modes. Collective.
void apply_low_inverse(Blocks modes, Blocks r);

/// Adds to x the part of its error that lies in the weighted modes of A†A.
class LowModeGuesser final : public Guesser {
 public:
  LowModeGuesser(LinearOperator& a, Blocks modes) : a_(a), modes_(modes) {}

  void improve(const FermionBlock& b, const FermionBlock& x) override;

 private:
  LinearOperator& a_;
  Blocks modes_;
};

/// Rounding and the errors of the modes leave a little of the low modes in the residual, and CG
/// stalls once only that is left. This gives the number of stages, each after a new deflation, with
/// which a solve avoids the stall.
int deflated_stages(double tolerance);

/// Solves in those stages.
class DeflatedInverter final : public Inverter {
 public:
  DeflatedInverter(Guesser& guesser, Inverter& inner) : guesser_(guesser), inner_(inner) {}

  Iterations solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) override;

 private:
  Guesser& guesser_;
  Inverter& inner_;
};

}  // namespace modqcd

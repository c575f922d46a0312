#pragma once

#include <span>

#include "kernels/dirac/conversions.hpp"
#include "solvers/schur_equations.hpp"

namespace modqcd {

/// Takes a batch of 4D sources η to the even-odd system, and its solution back to the ψ of
/// D ψ = (1 - c Dw) e. All calls are collective.
///
/// Split the right-hand side as e' - H c e, with e' = (1 - c (4 - M5)) e. Then φ = A ψ obeys
/// φ + H (K φ + c e) = e', which gives φ on either parity from φ on the other. The residual of
/// M φ = b on the odd sites is the whole system's, since the even sites are solved exactly.
///
/// It borrows the four double-precision fields of the SchurEquations, and needs no more.
class DomainWallSystem {
 public:
  DomainWallSystem(SchurEquations& equations, const QuarkAction& action,
                   std::span<const FermionField> sources);

  /// Sets the source of the SchurEquations, and returns |(1 - c Dw) e|².
  PerColumn prepare();

  /// Makes ψ from their solution, and returns |D ψ - (1 - c Dw) e|².
  PerColumn reconstruct();

  /// After reconstruct(): parts of ψ, and of χ = B ψ + c e.
  void read_psi(const dirac::SliceChoice& choice, const FermionField& out) const {
    read(psi_, choice, out);
  }
  void read_chi(const dirac::SliceChoice& choice, const FermionField& out) const {
    read(chi_, choice, out);
  }

 private:
  /// Indexed by parity.
  using BothParities = std::array<FiveDimField, 2>;

  enum class Walls { c_e, e_prime };
  void add_walls(Walls which, Parity parity, const FiveDimField& field, double sign = 1) const;
  /// out = (1 - c Dw) e on one parity. Returns its squared norm.
  PerColumn make_source(Parity parity, const FiveDimField& out, const FiveDimField& scratch);
  void make_chi(Parity parity);
  void read(const BothParities& from, const dirac::SliceChoice& choice,
            const FermionField& out) const;

  SchurEquations& equations_;
  dirac::Stencil& stencil_;
  const QuarkAction& action_;
  std::span<const FermionField> sources_;
  BothParities psi_;
  BothParities chi_;
  dirac::SliceMatrix b_;
};

}  // namespace modqcd

#pragma once

#include <span>

#include "kernels/dirac/quark_operator.hpp"

namespace modqcd {

/// Where 4D fields meet a domain-wall system, in the terms of docs/conventions.md. A 4D source η
/// enters as e_0 = P+ η and e_{Ls-1} = P- η. Column i of a block belongs to source i.
/// The one slice of a 4D quark is both walls.
class Walls {
 public:
  /// Both must outlive this.
  Walls(QuarkOperator& d, std::span<const FermionField> sources) : d_(d), sources_(sources) {}

  /// (1 - c Dw) e
  [[nodiscard]] RightHandSides right_hand_sides() const;

  /// χ = B ψ + c e, of which the conserved currents are made.
  [[nodiscard]] FermionBlock chi(const FermionBlock& psi) const;

  /// q = P- ψ_0 + P+ ψ_{Ls-1}
  void read_quark(const FermionBlock& psi, int column, const FermionField& out) const;
  /// p = P+ ψ_{Ls/2-1} + P- ψ_{Ls/2}
  void read_midpoint(const FermionBlock& psi, int column, const FermionField& out) const;

 private:
  /// out += (constant + slope c) e
  void add_sources(double constant, double slope, const FermionBlock& out) const;

  QuarkOperator& d_;
  std::span<const FermionField> sources_;
};

}  // namespace modqcd

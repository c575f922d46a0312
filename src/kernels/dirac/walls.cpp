#include "kernels/dirac/walls.hpp"

#include "fields/five_dim/fermion_records.hpp"

namespace modqcd {

// (1 - c Dw) e = (1 - c (4 - M5)) e - H c e.
RightHandSides Walls::right_hand_sides() const {
  const auto fill = [*this](const FermionBlock& out) {
    const FermionBlock c_e = d_.workspace()->zeros(d_.space().on(opposite(out.parity())),
                                                   out.columns(), out.precision());
    add_sources(0, 1, c_e);
    out.set_zero();
    add_sources(1, -d_.action().diagonal(), out);
    PerColumn norms{};
    d_.stencil().hop(c_e, out, {.minus = &out, .factor = for_all_columns(-1)}, &norms);
    return norms;
  };
  return {static_cast<int>(sources_.size()), fill};
}

FermionBlock Walls::chi(const FermionBlock& psi) const {
  FermionBlock result = d_.workspace()->scratch_like(psi);
  for (const Parity parity : psi.space().parities()) {
    dirac::local(psi.on(parity), result.on(parity), {.matrix = d_.matrices().b});
  }
  add_sources(0, 1, result);
  return result;
}

void Walls::read_quark(const FermionBlock& psi, int column, const FermionField& out) const {
  copy_from_slices({column, d_.action().far_wall(), 0}, psi, out);
}

void Walls::read_midpoint(const FermionBlock& psi, int column, const FermionField& out) const {
  const int middle = d_.action().ls() / 2;
  copy_from_slices({column, middle - 1, middle}, psi, out);
}

void Walls::add_sources(double constant, double slope, const FermionBlock& out) const {
  const QuarkAction& action = d_.action();
  for (int column = 0; column < out.columns(); ++column) {
    add_to_slices({column, 0, action.far_wall(), constant + slope * action.c_on(0),
                   constant + slope * action.c_on(action.ls() - 1)},
                  sources_[column], out);
  }
}

}  // namespace modqcd

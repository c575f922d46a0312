#include "measurements/quarks/twist.hpp"

#include "fields/columns.hpp"

namespace modqcd {
namespace {

bool is_twisted(const Quark& quark) {
  return quark.twist != decltype(quark.twist){};
}

Profile twist_phases(const Quark& quark, int sign, const Lattice& lattice) {
  PlaneWave wave{quark.twist, {}, lattice.extents()};
  for (double& turns : wave.n) turns *= sign;
  return {lattice, wave};
}

}  // namespace

QuarkSource twisted_source(const Quark& quark, const QuarkSource& source, const Lattice& lattice) {
  if (!is_twisted(quark)) return source;
  return {[fill = source.fill, phases = twist_phases(quark, +1, lattice)](
              int column, const FermionField& field) {
    fill(column, field);
    multiply(field, phases);
  }};
}

void spread_twist(const Quark& quark, const Field& solution) {
  if (is_twisted(quark)) multiply(solution, twist_phases(quark, -1, solution.lattice()));
}

}  // namespace modqcd

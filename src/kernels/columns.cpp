#include "kernels/columns.hpp"

#include "fields/parallel.hpp"

namespace modqcd {
namespace {

KOKKOS_FORCEINLINE_FUNCTION int propagator_component(int row, int column) {
  const int spin_block = spins * (row / colours) + column / colours;
  return colours * (colours * spin_block + row % colours) + column % colours;
}

}  // namespace

void set_point_source(const FermionField& source, const Coordinate& position, int column) {
  const FieldView eta = view(source);
  for_each_site(
      "point_source", eta, KOKKOS_LAMBDA(const Coordinate& x) {
        bool is_here = true;
        for (int mu = 0; mu < dimensions; ++mu) {
          is_here = is_here && eta.box.origin[mu] + x[mu] == position[mu];
        }
        const SiteIndex site = eta.site(x);
        for (int row = 0; row < spin_colours; ++row) {
          eta(site, row) = {is_here && row == column ? 1.0 : 0.0, 0.0};
        }
      });
}

void store_column(const PropagatorField& propagator, int column, const FermionField& quark) {
  const FieldView s = view(propagator);
  const FieldView q = view(quark);
  for_each_site(
      "store_column", s, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex to = s.site(x);
        const SiteIndex from = q.site(x);
        for (int row = 0; row < spin_colours; ++row) {
          s(to, propagator_component(row, column)) = q(from, row);
        }
      });
}

void load_column(const PropagatorField& propagator, int column, const FermionField& quark) {
  const FieldView s = view(propagator);
  const FieldView q = view(quark);
  for_each_site(
      "load_column", s, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex to = q.site(x);
        const SiteIndex from = s.site(x);
        for (int row = 0; row < spin_colours; ++row) {
          q(to, row) = s(from, propagator_component(row, column));
        }
      });
}

}  // namespace modqcd

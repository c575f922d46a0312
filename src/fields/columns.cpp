#include "fields/columns.hpp"

#include "fields/algebra/colour_matrix.hpp"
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

void set_diagonal_source(const FermionField& source, const Profile& profile, int column) {
  const FieldView eta = view(source);
  const FieldView f = view(profile);
  for_each_site(
      "diagonal_source", eta, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex site = eta.site(x);
        for (int row = 0; row < spin_colours; ++row) eta(site, row) = {0, 0};
        eta(site, column) = f(f.site(x), 0);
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

ColumnFunction columns_of(const PropagatorField& propagator) {
  return [propagator](int column, const FermionField& field) {
    load_column(propagator, column, field);
  };
}

PropagatorField from_columns(const Lattice& lattice, const ColumnFunction& fill) {
  PropagatorField propagator(lattice);
  const FermionField one_column(lattice);
  for (int column = 0; column < spin_colours; ++column) {
    fill(column, one_column);
    store_column(propagator, column, one_column);
  }
  return propagator;
}

void multiply(const Field& field, const Profile& profile) {
  const FieldView values = view(field);
  const FieldView f = view(profile);
  const int components = field.components();
  for_each_site(
      "multiply_by_profile", values, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex site = values.site(x);
        const ComplexDouble factor = f(f.site(x), 0);
        for (int i = 0; i < components; ++i) values(site, i) = factor * values(site, i);
      });
}

void add_to(const PropagatorField& sum, const PropagatorField& term) {
  const FieldView out = view(sum);
  const FieldView in = view(term);
  for_each_site(
      "add_propagator", out, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex to = out.site(x);
        const SiteIndex from = in.site(x);
        for (int i = 0; i < PropagatorField::site_components; ++i) out(to, i) += in(from, i);
      });
}

PropagatorField between_gammas(const Gamma& left, const PropagatorField& propagator,
                               const Gamma& right) {
  PropagatorField result(propagator.lattice());
  const FieldView out = view(result);
  const FieldView s = view(propagator);
  for_each_site(
      "between_gammas", out, KOKKOS_LAMBDA(const Coordinate& x) {
        for (int block = 0; block < spins * spins; ++block) {
          const int row = block / spins;
          const int inner = right.column(block % spins);  // the flip is its own inverse
          ComplexDouble factor{1, 0};
          for (int turn = left.power_in_row(row) + right.power_in_row(inner); turn > 0; --turn) {
            factor = times_i_to<1>(factor);
          }
          store_matrix(out, out.site(x), block,
                       factor * load_matrix(s, s.site(x), spins * left.column(row) + inner));
        }
      });
  return result;
}

}  // namespace modqcd

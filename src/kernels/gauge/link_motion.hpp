// Links that move through the group, as they do in the Wilson flow and in molecular dynamics.
#pragma once

#include "fields/field.hpp"

/// No call touches a halo.
namespace modqcd {

/// A traceless antihermitian matrix on each link, in four components: the entries 01, 02 and 12,
/// and then Im 00 + i Im 11. Kernels reach it through kernels/gauge/algebra_view.hpp.
struct AlgebraField : Field {
  static constexpr int link_components = 4;
  static constexpr int site_components = dimensions * link_components;
  explicit AlgebraField(const Lattice& lattice) : Field(lattice, site_components, 0) {}
};

/// -Σ tr X². Collective.
double squared_norm(const AlgebraField& x);

/// U ← exp(step X) U
void move_links(const GaugeField& links, const AlgebraField& x, double step);

void set_unit_links(const GaugeField& links);

/// The two may have halos of different depths.
void copy_links(const GaugeField& to, const GaugeField& from);

/// Rounds each number as a file of 32-bit precision does.
void round_to_single(const GaugeField& links);

/// Takes links that rounding has moved off SU(3) back there. `to` may be `from`.
void reunitarise(const GaugeField& to, const GaugeField& from);

}  // namespace modqcd

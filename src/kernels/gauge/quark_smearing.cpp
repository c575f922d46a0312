#include "kernels/gauge/quark_smearing.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "fields/algebra/colour_matrix.hpp"
#include "fields/columns.hpp"
#include "fields/parallel.hpp"
#include "kernels/gauge/displacement.hpp"
#include "kernels/gauge/spinor_hop.hpp"

namespace modqcd {
namespace {

/// Local time slices.
struct Slices {
  int first;
  int count;
};

template <class Body>
void for_each_site_of(const std::string& label, const Box& box, Slices slices, const Body& body) {
  const Coordinate extents = box.extents;
  const SiteIndex slice = volume({extents[0], extents[1], extents[2], 1});
  Kokkos::parallel_for(
      label, SiteRange(slice * slices.first, slice * (slices.first + slices.count)),
      KOKKOS_LAMBDA(SiteIndex index) { body(canonical_coordinate(index, extents)); });
}

void copy_fermion(const FieldView& to, const FieldView& from, Slices slices) {
  for_each_site_of(
      "copy_fermion", to.box, slices, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex target = to.site(x);
        const SiteIndex origin = from.site(x);
        for (int i = 0; i < spin_colours; ++i) to(target, i) = from(origin, i);
      });
}

/// exp(-i k_i), which multiplies the link U_i.
struct LinkPhases {
  LinkPhases(const Gaussian& shape, const Coordinate& lattice)
      : at_rest(shape.momentum == Gaussian{}.momentum) {
    for (int i = 0; i < time_direction; ++i) {
      const double angle = 2 * std::numbers::pi * shape.momentum[i] / lattice[i];
      factors[i] = {std::cos(angle), -std::sin(angle)};
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ColourMatrix link(const FieldView& u,
                                                              const Coordinate& x, int i) const {
    const ColourMatrix plain = load_matrix(u, u.site(x), i);
    return at_rest ? plain : factors[i] * plain;
  }

  bool at_rest;
  std::array<ComplexDouble, time_direction> factors{};
};

void diffuse_once(const FieldView& out, const FieldView& psi, const FieldView& u,
                  const LinkPhases& phases, double rate, Slices slices) {
  for_each_site_of(
      "gaussian_smearing", out.box, slices, KOKKOS_LAMBDA(const Coordinate& x) {
        Spinor hops{};
        for (int i = 0; i < time_direction; ++i) {
          const Coordinate behind = shifted(x, i, -1);
          add_hop(hops, phases.link(u, x, i), psi, psi.site(shifted(x, i, 1)));
          add_hop(hops, adjoint(phases.link(u, behind, i)), psi, psi.site(behind));
        }
        const SiteIndex site = psi.site(x);
        MODQCD_UNROLL
        for (int i = 0; i < spin_colours; ++i) {
          out(site, i) = (1 - 6 * rate) * psi(site, i) + rate * hops[i];
        }
      });
}

}  // namespace

PropagatorField from_ahead(const GaugeField& links, const PropagatorField& propagator, int mu) {
  return displaced(links, propagator, mu, 1);
}

GaussianSmearing::GaussianSmearing(const GaugeField& links, const Gaussian& shape)
    : links_(links), shape_(shape), front_(links.lattice(), 1), back_(links.lattice(), 1) {
  exchange_spatial_halo(links_);
}

void GaussianSmearing::operator()(const FermionField& psi, std::optional<int> only_slice) const {
  const Box box = psi.lattice().local_box();
  Slices slices{0, box.extents[time_direction]};
  if (only_slice) {
    const int first = *only_slice - box.origin[time_direction];
    if (first < 0 || first >= slices.count) return;  // and so do this rank's spatial neighbours
    slices = {first, 1};
  }
  const double rate = shape_.width * shape_.width / (4 * shape_.steps);
  const LinkPhases phases(shape_, psi.lattice().extents());
  FermionField current = front_;
  FermionField next = back_;
  copy_fermion(view(current), view(psi), slices);
  for (int step = 0; step < shape_.steps; ++step) {
    exchange_spatial_halo(current);
    diffuse_once(view(next), view(current), view(links_), phases, rate, slices);
    std::swap(current, next);
  }
  copy_fermion(view(psi), view(current), slices);
}

}  // namespace modqcd

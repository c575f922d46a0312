#include "kernels/gauge/displacement.hpp"

#include <cstdlib>
#include <utility>

#include "fields/columns.hpp"
#include "fields/parallel.hpp"
#include "kernels/gauge/spinor_hop.hpp"

namespace modqcd {
namespace {

void hop_once(const FieldView& out, const FieldView& u, const FieldView& psi, int mu, int sign) {
  for_each_site(
      "displace", out, KOKKOS_LAMBDA(const Coordinate& x) {
        const Coordinate there = shifted(x, mu, sign);
        const ColourMatrix link = load_matrix(u, u.site(sign > 0 ? x : there), mu);
        Spinor hop{};
        add_hop(hop, sign > 0 ? link : adjoint(link), psi, psi.site(there));
        const SiteIndex here = out.site(x);
        MODQCD_UNROLL
        for (int i = 0; i < spin_colours; ++i) out(here, i) = hop[i];
      });
}

}  // namespace

PropagatorField displaced(const GaugeField& links, const PropagatorField& propagator, int mu,
                          int steps) {
  PropagatorField result(propagator.lattice());
  FermionField current(propagator.lattice(), 1);
  FermionField next(propagator.lattice(), 1);
  if (steps < 0) links.exchange_halo();
  for (int column = 0; column < spin_colours; ++column) {
    load_column(propagator, column, current);
    for (int step = 0; step < std::abs(steps); ++step) {
      current.exchange_halo();
      hop_once(view(next), view(links), view(current), mu, steps > 0 ? 1 : -1);
      std::swap(current, next);
    }
    store_column(result, column, current);
  }
  return result;
}

}  // namespace modqcd

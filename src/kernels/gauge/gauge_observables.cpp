#include "kernels/gauge/gauge_observables.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fields/algebra/colour_matrix.hpp"
#include "fields/parallel.hpp"

namespace modqcd {
namespace {

double mean_trace(const Lattice& lattice, double local_sum, int traces_per_site) {
  return lattice.communicator.sum(local_sum) /
         static_cast<double>(volume(lattice.extents()) * traces_per_site * colours);
}

}  // namespace

double plaquette(const GaugeField& links) {
  if (links.halo_depth() < 1) throw Error("the plaquette needs a gauge field with a halo");
  links.exchange_halo();
  const FieldView u = view(links);
  const double sum = sum_over_sites(
      "plaquette", u, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex site = u.site(x);
        double traces = 0;
        for (int mu = 1; mu < dimensions; ++mu) {
          for (int nu = 0; nu < mu; ++nu) {
            const ColourMatrix one_way =
                load_matrix(u, site, mu) * load_matrix(u, u.site(shifted(x, mu, 1)), nu);
            const ColourMatrix other_way =
                load_matrix(u, site, nu) * load_matrix(u, u.site(shifted(x, nu, 1)), mu);
            traces += trace_with_adjoint(one_way, other_way).re;
          }
        }
        return traces;
      });
  constexpr int planes = 6;
  return mean_trace(links.lattice(), sum, planes);
}

double link_trace(const GaugeField& links) {
  const FieldView u = view(links);
  const double sum = sum_over_sites(
      "link_trace", u, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex site = u.site(x);
        double traces = 0;
        for (int mu = 0; mu < dimensions; ++mu) traces += trace(load_matrix(u, site, mu)).re;
        return traces;
      });
  return mean_trace(links.lattice(), sum, dimensions);
}

double unitarity_deviation(const GaugeField& links) {
  const FieldView u = view(links);
  const double infinity = std::numeric_limits<double>::infinity();
  double largest_square = 0;
  Kokkos::parallel_reduce(
      "unitarity_deviation", SiteRange(0, u.box.sites()),
      KOKKOS_LAMBDA(SiteIndex index, double& largest) {
        const SiteIndex site = u.site(canonical_coordinate(index, u.box.extents));
        for (int mu = 0; mu < dimensions; ++mu) {
          const ColourMatrix link = load_matrix(u, site, mu);
          ColourMatrix excess = link * adjoint(link);
          MODQCD_UNROLL
          for (int a = 0; a < colours; ++a) excess(a, a).re -= 1;
          const double square = trace_with_adjoint(excess, excess).re;
          // A maximum would pass over NaN, for which every comparison is false.
          if (!(square <= largest)) largest = square > largest ? square : infinity;
        }
      },
      Kokkos::Max<double>(largest_square));
  return std::sqrt(links.lattice().communicator.max(std::max(largest_square, 0.0)));
}

}  // namespace modqcd

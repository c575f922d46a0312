#include "kernels/gauge/link_smearing.hpp"

#include <cmath>
#include <utility>

#include "fields/algebra/su3.hpp"
#include "kernels/gauge/link_paths.hpp"

namespace modqcd {
namespace {

/// The SU(3) matrix with the largest Re tr(G target†), searched for from `g`.
KOKKOS_INLINE_FUNCTION ColourMatrix projected(const ColourMatrix& target, ColourMatrix g) {
  constexpr int most_sweeps = 200;
  constexpr double settled = 1e-28;
  ColourMatrix w = g * adjoint(target);
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    if (!(raise_trace(g, w, 1) > settled)) break;
  }
  return g;
}

void smear_links_once(const FieldView& out, const FieldView& u, const LinkSmearing& smearing) {
  const int directions = smearing.is_spatial ? time_direction : dimensions;
  for_each_site(
      "smear_links", u, KOKKOS_LAMBDA(const Coordinate& x) {
        for (int mu = 0; mu < dimensions; ++mu) {
          ColourMatrix link = load_matrix(u, u.site(x), mu);
          if (mu < directions) {
            ColourMatrix staples = sum_of_staples(u, x, mu, directions);
            if (smearing.kind == LinkSmearing::Kind::stout) {
              link =
                  exponential(smearing.weight * traceless_antihermitian(staples * adjoint(link))) *
                  link;
            } else {
              staples += smearing.weight * link;
              link = projected(staples, link);
            }
          }
          store_matrix(out, out.site(x), mu, link);
        }
      });
}

/// Sweeps the links of direction μ once towards their APE targets, or with `starts` only copies
/// them. Returns the local sum of Re tr(G target†).
double sweep_projection(const FieldView& out, const FieldView& u, double weight, int directions,
                        int mu, bool starts) {
  return sum_over_sites(
      "ape_sweep", u, KOKKOS_LAMBDA(const Coordinate& x) {
        const ColourMatrix link = load_matrix(u, u.site(x), mu);
        ColourMatrix target = sum_of_staples(u, x, mu, directions);
        target += weight * link;
        ColourMatrix g = starts ? link : load_matrix(out, out.site(x), mu);
        ColourMatrix w = g * adjoint(target);
        if (!starts) raise_trace(g, w, 1);
        store_matrix(out, out.site(x), mu, g);
        return trace(w).re;
      });
}

void smear_with_early_end(const GaugeField& out, const GaugeField& links,
                          const LinkSmearing& smearing) {
  const int directions = smearing.is_spatial ? time_direction : dimensions;
  for (int mu = 0; mu < dimensions; ++mu) {
    const auto sweep = [&](bool starts) {
      return links.lattice().communicator.sum(
          sweep_projection(view(out), view(links), smearing.weight, directions, mu, starts));
    };
    double trace = sweep(true);
    for (int done = 0; mu < directions && done < smearing.early_end->most_sweeps; ++done) {
      const double before = std::exchange(trace, sweep(false));
      if (!(std::abs(trace / before - 1) > smearing.early_end->accuracy)) break;
    }
  }
}

}  // namespace

GaugeField smeared_links(const GaugeField& links, const LinkSmearing& smearing) {
  const std::array<GaugeField, 2> work{GaugeField(links.lattice()), GaugeField(links.lattice())};
  GaugeField current = links;
  current.exchange_halo();
  for (int step = 0; step < smearing.steps; ++step) {
    if (smearing.early_end) {
      smear_with_early_end(work[step % 2], current, smearing);
    } else {
      smear_links_once(view(work[step % 2]), view(current), smearing);
    }
    current = work[step % 2];
    current.exchange_halo();
  }
  return current;
}

}  // namespace modqcd

#include "kernels/gauge/link_smearing.hpp"

#include <cmath>
#include <utility>

#include "fields/algebra/su3.hpp"
#include "kernels/gauge/link_paths.hpp"
#include "kernels/gauge/wilson_flow.hpp"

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

/// HYP's two inner levels have a link for each direction μ and each other direction ν.
constexpr int decorated_components = dimensions * (dimensions - 1) * ColourMatrix::size;

KOKKOS_FORCEINLINE_FUNCTION int decorated(int mu, int nu) {
  return (dimensions - 1) * mu + (nu < mu ? nu : nu - 1);
}

/// The two staples from x to x+μ in the μν plane, from the field's matrices `along` μ and `across`.
KOKKOS_INLINE_FUNCTION ColourMatrix two_staples(const FieldView& field, const Coordinate& x, int mu,
                                                int nu, int along, int across) {
  const auto at = [&](int steps_along, int steps_across, int number) {
    return load_matrix(field, field.site(shifted(shifted(x, mu, steps_along), nu, steps_across)),
                       number);
  };
  ColourMatrix sum = at(0, 0, across) * at(0, 1, along) * adjoint(at(1, 0, across));
  sum += adjoint(at(0, -1, across)) * at(0, -1, along) * at(1, -1, across);
  return sum;
}

/// From the inside out. The link (μ, ν) of the first level has staples in the direction ν alone,
/// and that of the second in all but ν.
enum class HypLevel { first, second, last };

void hyp_level(const Field& result, const GaugeField& links, const Field& below, HypLevel level,
               double alpha) {
  const FieldView out = view(result);
  const FieldView u = view(links);
  const FieldView inner = view(below);
  const int matrices = result.components() / ColourMatrix::size;
  const double of_staple = alpha / (2 * (static_cast<int>(level) + 1));
  for_each_site(
      "hyp_level", u, KOKKOS_LAMBDA(const Coordinate& x) {
        MODQCD_KEEP_LOOP
        for (int number = 0; number < matrices; ++number) {
          const int mu = number * dimensions / matrices;
          const ColourMatrix link = load_matrix(u, u.site(x), mu);
          ColourMatrix target = (1 - alpha) * link;
          MODQCD_KEEP_LOOP
          for (int rho = 0; rho < dimensions; ++rho) {
            if (rho == mu) continue;
            int along = decorated(mu, rho);
            int across = decorated(rho, mu);
            if (level == HypLevel::first) {
              if (along != number) continue;
              along = mu;
              across = rho;
            } else if (level == HypLevel::second) {
              if (along == number) continue;
              const int place = number % (dimensions - 1);
              const int nu = place < mu ? place : place + 1;
              const int remaining = 0 + 1 + 2 + 3 - mu - nu - rho;
              along = decorated(mu, remaining);
              across = decorated(rho, remaining);
            }
            target += of_staple * two_staples(inner, x, mu, rho, along, across);
          }
          store_matrix(out, out.site(x), number, projected(target, link));
        }
      });
}

void smear_hypercubically(const GaugeField& out, const GaugeField& links,
                          const std::array<double, 3>& alphas) {
  const Field first(links.lattice(), decorated_components, 1);
  hyp_level(first, links, links, HypLevel::first, alphas[2]);
  first.exchange_halo();
  const Field second(links.lattice(), decorated_components, 1);
  hyp_level(second, links, first, HypLevel::second, alphas[1]);
  second.exchange_halo();
  hyp_level(out, links, second, HypLevel::last, alphas[0]);
}

GaugeField flowed_links(const GaugeField& links, double step, int steps) {
  WilsonFlow flow(links);
  for (int done = 0; done < steps; ++done) flow.advance(step);
  flow.links().exchange_halo();
  return flow.links();
}

}  // namespace

int LinkSmearing::working_components() const {
  return GaugeField::site_components + (kind == Kind::hyp ? 2 * decorated_components : 0);
}

GaugeField smeared_links(const GaugeField& links, const LinkSmearing& smearing) {
  if (smearing.kind == LinkSmearing::Kind::flow) {
    return flowed_links(links, smearing.weight, smearing.steps);
  }
  const std::array<GaugeField, 2> work{GaugeField(links.lattice()), GaugeField(links.lattice())};
  GaugeField current = links;
  current.exchange_halo();
  for (int step = 0; step < smearing.steps; ++step) {
    if (smearing.kind == LinkSmearing::Kind::hyp) {
      smear_hypercubically(work[step % 2], current, smearing.alphas);
    } else if (smearing.early_end) {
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

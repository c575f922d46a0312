#include "kernels/gauge/link_smearing.hpp"

#include <cmath>
#include <utility>

#include "fields/algebra/su3.hpp"
#include "kernels/gauge/partial_smearing.hpp"
#include "kernels/gauge/wilson_flow.hpp"

namespace modqcd {
namespace {

/// The limits for a projection to SU(3) that iterates until only rounding errors are left.
constexpr int most_sweeps = 200;
constexpr double settled = 1e-28;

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

KOKKOS_INLINE_FUNCTION ColourMatrix staples_within(const FieldView& u, const Coordinate& x, int mu,
                                                   const Directions& is_smeared) {
  ColourMatrix sum{};
  MODQCD_KEEP_LOOP
  for (int nu = 0; nu < dimensions; ++nu) {
    if (nu != mu && is_smeared[nu]) sum += two_staples(u, x, mu, nu, mu, nu);
  }
  return sum;
}

void smear_stoutly(const FieldView& out, const FieldView& u, double rho, Directions is_smeared) {
  for_each_site(
      "stout_links", u, KOKKOS_LAMBDA(const Coordinate& x) {
        MODQCD_KEEP_LOOP
        for (int mu = 0; mu < dimensions; ++mu) {
          ColourMatrix link = load_matrix(u, u.site(x), mu);
          if (is_smeared[mu]) {
            const ColourMatrix loops = staples_within(u, x, mu, is_smeared) * adjoint(link);
            link = exponential(rho * traceless_antihermitian(loops)) * link;
          }
          store_matrix(out, out.site(x), mu, link);
        }
      });
}

/// What APE projects to SU(3), for the link of a direction.
struct ApeTarget {
  FieldView u;
  double weight;
  Directions is_smeared;

  KOKKOS_INLINE_FUNCTION ColourMatrix operator()(const Coordinate& x, int mu) const {
    ColourMatrix target = staples_within(u, x, mu, is_smeared);
    target += weight * load_matrix(u, u.site(x), mu);
    return target;
  }
};

/// HYP's two inner levels have a link for each direction μ and each other direction ν.
constexpr int decorated_components = dimensions * (dimensions - 1) * ColourMatrix::size;

KOKKOS_FORCEINLINE_FUNCTION int decorated(int mu, int nu) {
  return (dimensions - 1) * mu + (nu < mu ? nu : nu - 1);
}

/// From the inside out. The link (μ, ν) of the first level has staples in the direction ν alone,
/// and that of the second in all but ν. The spatial one has the second's links with ν = t.
enum class HypLevel { first, second, spatial, last };

/// What a level of HYP projects to SU(3), for the matrix of a number.
struct HypTarget {
  FieldView u;
  FieldView inner;  ///< the level below
  HypLevel level;
  double alpha;

  KOKKOS_INLINE_FUNCTION ColourMatrix operator()(const Coordinate& x, int number) const {
    const bool is_outer = level == HypLevel::spatial || level == HypLevel::last;
    const int mu = is_outer ? number : number / (dimensions - 1);
    const int place = number % (dimensions - 1);
    const int nu = is_outer ? time_direction : (place < mu ? place : place + 1);
    const int planes = level == HypLevel::first ? 1 : (level == HypLevel::last ? 3 : 2);
    ColourMatrix target = (1 - alpha) * load_matrix(u, u.site(x), mu);
    MODQCD_KEEP_LOOP
    for (int rho = 0; rho < dimensions; ++rho) {
      if (rho == mu) continue;
      int along = decorated(mu, rho);
      int across = decorated(rho, mu);
      if (level == HypLevel::first) {
        if (rho != nu) continue;
        along = mu;
        across = rho;
      } else if (level != HypLevel::last) {
        if (rho == nu) continue;
        const int remaining = 0 + 1 + 2 + 3 - mu - nu - rho;
        along = decorated(mu, remaining);
        across = decorated(rho, remaining);
      }
      target += alpha / (2 * planes) * two_staples(inner, x, mu, rho, along, across);
    }
    return target;
  }
};

enum class Projecting { not_yet, one_sweep, to_rounding };

/// Moves the matrix `number` of `out` towards its target: from the link of direction μ or, for one
/// sweep, from where it is. Returns the local sum of Re tr(G target†).
template <class Target>
double project_locally(const FieldView& out, const Target& target_of, int number, int mu,
                       Projecting how) {
  int sweeps = how == Projecting::one_sweep ? 1 : 0;
  if (how == Projecting::to_rounding) sweeps = most_sweeps;
  return sum_over_sites(
      "project_links", out, KOKKOS_LAMBDA(const Coordinate& x) {
        const FieldView& u = target_of.u;
        const ColourMatrix target = target_of(x, number);
        ColourMatrix g = how == Projecting::one_sweep ? load_matrix(out, out.site(x), number)
                                                      : load_matrix(u, u.site(x), mu);
        ColourMatrix w = g * adjoint(target);
        for (int sweep = 0; sweep < sweeps; ++sweep) {
          if (!(raise_trace(g, w, 1) > settled)) break;
        }
        store_matrix(out, out.site(x), number, g);
        return trace(w).re;
      });
}

void copy_link(const FieldView& out, const FieldView& u, int number, int mu) {
  for_each_site(
      "copy_link", out, KOKKOS_LAMBDA(const Coordinate& x) {
        store_matrix(out, out.site(x), number, load_matrix(u, u.site(x), mu));
      });
}

/// Sets each matrix of `out` to the one of SU(3) with the largest Re tr(G target†).
template <class Target>
void project(const Field& out, const Target& target, const Directions& is_smeared,
             const std::optional<LinkSmearing::EarlyEnd>& early_end) {
  const int matrices = out.components() / ColourMatrix::size;
  for (int number = 0; number < matrices; ++number) {
    const int mu = number * dimensions / matrices;
    const auto summed_trace = [&](Projecting how) {
      return out.lattice().communicator.sum(project_locally(view(out), target, number, mu, how));
    };
    if (!is_smeared[mu]) {
      copy_link(view(out), target.u, number, mu);
    } else if (!early_end) {
      project_locally(view(out), target, number, mu, Projecting::to_rounding);
    } else {
      double now = summed_trace(Projecting::not_yet);
      for (int done = 0; done < early_end->most_sweeps; ++done) {
        const double before = std::exchange(now, summed_trace(Projecting::one_sweep));
        if (!(std::abs(now / before - 1) > early_end->accuracy)) break;
      }
    }
  }
}

void smear_hypercubically(const GaugeField& out, const GaugeField& links,
                          const LinkSmearing& smearing, const Directions& is_smeared) {
  const auto make_level = [&](const Field& result, const Field& below, HypLevel level, int alpha) {
    project(result, HypTarget{view(links), view(below), level, smearing.alphas[alpha]}, is_smeared,
            smearing.early_end);
  };
  const Field first(links.lattice(), decorated_components, 1);
  make_level(first, links, HypLevel::first, 2);
  first.exchange_halo();
  if (!is_smeared[time_direction]) return make_level(out, first, HypLevel::spatial, 1);
  const Field second(links.lattice(), decorated_components, 1);
  make_level(second, first, HypLevel::second, 1);
  second.exchange_halo();
  make_level(out, second, HypLevel::last, 0);
}

Directions smeared_directions(const PartialSmearing& partial) {
  const auto& [smearing, leaves_out] = partial;
  Directions is_smeared{};
  for (int mu = 0; mu < dimensions; ++mu) is_smeared[mu] = !leaves_out[mu];
  if (smearing.is_spatial && smearing.kind != LinkSmearing::Kind::hyp) {
    is_smeared[time_direction] = false;
  }
  return is_smeared;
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
  return smeared_links(links, PartialSmearing{smearing});
}

GaugeField smeared_links(const GaugeField& links, const PartialSmearing& partial) {
  const LinkSmearing& smearing = partial.smearing;
  if (smearing.kind == LinkSmearing::Kind::flow) {
    return flowed_links(links, smearing.weight, smearing.steps);
  }
  const std::array<GaugeField, 2> work{GaugeField(links.lattice()), GaugeField(links.lattice())};
  const Directions is_smeared = smeared_directions(partial);
  GaugeField current = links;
  current.exchange_halo();
  for (int step = 0; step < smearing.steps; ++step) {
    const GaugeField& next = work[step % 2];
    if (smearing.kind == LinkSmearing::Kind::hyp) {
      smear_hypercubically(next, current, smearing, is_smeared);
    } else if (smearing.kind == LinkSmearing::Kind::ape) {
      project(next, ApeTarget{view(current), smearing.weight, is_smeared}, is_smeared,
              smearing.early_end);
    } else {
      smear_stoutly(view(next), view(current), smearing.weight, is_smeared);
    }
    current = next;
    current.exchange_halo();
  }
  return current;
}

}  // namespace modqcd

#include "kernels/gauge/gauge_fixing.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "fields/algebra/su3.hpp"
#include "kernels/contractions/momentum_projection.hpp"
#include "kernels/contractions/site_batch.hpp"

namespace modqcd {
namespace {

/// Σ_i [ U_i(x) + U_i(x-i)† ] in the rotated gauge, over the first `directions`. The gauge is fixed
/// where the real part of its trace is stationary, and its traceless antihermitian part is the
/// divergence Δ.
KOKKOS_FORCEINLINE_FUNCTION ColourMatrix outgoing_links(const FieldView& g, const FieldView& u,
                                                        const Coordinate& x, int directions) {
  ColourMatrix sum{};
  for (int i = 0; i < directions; ++i) {
    const Coordinate behind = shifted(x, i, -1);
    sum += load_matrix(u, u.site(x), i) * adjoint(load_matrix(g, g.site(shifted(x, i, 1)), 0));
    sum += adjoint(load_matrix(g, g.site(behind), 0) * load_matrix(u, u.site(behind), i));
  }
  return load_matrix(g, g.site(x), 0) * sum;
}

void set_to_one(const FieldView& g) {
  for_each_site(
      "unit_rotation", g,
      KOKKOS_LAMBDA(const Coordinate& x) { store_matrix(g, g.site(x), 0, unit_matrix()); });
}

/// raise_trace, but `stretch` multiplies the angle of each rotation, and not its chord.
KOKKOS_INLINE_FUNCTION void raise_trace_by_angle(ColourMatrix& g, ColourMatrix& w, double stretch) {
  MODQCD_UNROLL
  for (int i = 0; i < colours; ++i) {
    const int j = (i + 1) % colours;
    const ComplexDouble a = conj(w(i, i)) + w(j, j);
    const ComplexDouble b = conj(w(j, i)) - w(i, j);
    const double sine = compat::math::sqrt(a.im * a.im + norm(b));
    if (sine == 0) continue;
    const double angle = stretch * compat::math::atan2(sine, a.re);
    const double scale = compat::math::sin(angle) / sine;
    const ComplexDouble diagonal{compat::math::cos(angle), scale * a.im};
    mix_rows(g, i, j, diagonal, scale * b);
    mix_rows(w, i, j, diagonal, scale * b);
  }
}

void relax(const FieldView& g, const FieldView& u, int directions, int parity, double stretch,
           bool stretches_angle) {
  Coordinate halved = g.box.extents;
  halved[0] = (halved[0] + 1) / 2;
  Kokkos::parallel_for(
      "gauge_fixing", SiteRange(0, volume(halved)), KOKKOS_LAMBDA(SiteIndex index) {
        Coordinate x = canonical_coordinate(index, halved);
        int offset = parity + g.box.origin[0];
        for (int mu = 1; mu < dimensions; ++mu) offset += g.box.origin[mu] + x[mu];
        x[0] = 2 * x[0] + offset % 2;
        if (x[0] >= g.box.extents[0]) return;
        ColourMatrix rotation = load_matrix(g, g.site(x), 0);
        ColourMatrix links = outgoing_links(g, u, x, directions);
        if (stretches_angle) {
          raise_trace_by_angle(rotation, links, stretch);
        } else {
          raise_trace(rotation, links, stretch);
        }
        store_matrix(g, g.site(x), 0, rotation);
      });
}

double local_trace(const FieldView& g, const FieldView& u, int directions) {
  return sum_over_sites(
      "gauge_functional", g,
      KOKKOS_LAMBDA(const Coordinate& x) { return trace(outgoing_links(g, u, x, directions)).re; });
}

void rotate_links(const FieldView& out, const FieldView& g, const FieldView& u) {
  for_each_site(
      "rotate_links", out, KOKKOS_LAMBDA(const Coordinate& x) {
        for (int mu = 0; mu < dimensions; ++mu) {
          store_matrix(out, out.site(x), mu,
                       load_matrix(g, g.site(x), 0) * load_matrix(u, u.site(x), mu) *
                           adjoint(load_matrix(g, g.site(shifted(x, mu, 1)), 0)));
        }
      });
}

void set_divergences(const SiteBatch& batch, const FieldView& g, const FieldView& u,
                     int directions) {
  for_each_site_part(
      "gauge_divergence", batch, 1, KOKKOS_LAMBDA(int site, int /*part*/) {
        const ColourMatrix delta =
            traceless_antihermitian(outgoing_links(g, u, batch.position(site), directions));
        batch.values(site, 0) = trace_with_adjoint(delta, delta);
      });
}

double worst_theta(const GaugeRotation& rotation, const GaugeField& links, int directions) {
  const Coordinate extents = links.lattice().extents();
  const auto sums = project_on_momenta(links.lattice(), {}, 1, [&](const SiteBatch& batch) {
    set_divergences(batch, view(rotation), view(links), directions);
  });
  double worst = 0;
  for (const std::complex<double>& sum : sums) {
    if (std::isnan(sum.real())) throw SolveError("gauge fixing met NaN");
    worst = std::max(worst, sum.real());
  }
  return worst / static_cast<double>(colours * volume({extents[0], extents[1], extents[2], 1}));
}

void multiply_by_rotation(const FieldView& psi, const FieldView& g, bool is_inverse) {
  for_each_site(
      "rotate", psi, KOKKOS_LAMBDA(const Coordinate& x) {
        ColourMatrix matrix = load_matrix(g, g.site(x), 0);
        if (is_inverse) matrix = adjoint(matrix);
        const SiteIndex site = psi.site(x);
        for (int first = 0; first < spin_colours; first += colours) {
          const ComplexDouble red = psi(site, first);
          const ComplexDouble green = psi(site, first + 1);
          const ComplexDouble blue = psi(site, first + 2);
          MODQCD_UNROLL
          for (int a = 0; a < colours; ++a) {
            psi(site, first + a) = matrix(a, 0) * red + matrix(a, 1) * green + matrix(a, 2) * blue;
          }
        }
      });
}

}  // namespace

std::string to_string(GaugeCondition condition) {
  return condition == GaugeCondition::coulomb ? "Coulomb gauge" : "Landau gauge";
}

FixedGauge fix_gauge(const GaugeField& links, const GaugeFixingSettings& settings,
                     const std::function<bool()>& should_stop) {
  constexpr int sweeps_between_checks = 20;
  const Coordinate extents = links.lattice().extents();
  const int directions =
      settings.condition == GaugeCondition::coulomb ? time_direction : dimensions;
  const auto exchange = [directions](const Field& field) {
    directions == dimensions ? field.exchange_halo() : exchange_spatial_halo(field);
  };
  const auto& early_end = settings.early_end;
  // As for the Laplace equation, the best over-relaxation nears 2 as the lattice grows.
  const double stretch =
      early_end ? early_end->over_relaxation
                : 2 / (1 + 2.0 / *std::max_element(extents.begin(), extents.begin() + directions));

  FixedGauge fixed{GaugeRotation(links.lattice())};
  set_to_one(view(fixed.rotation));
  exchange(fixed.rotation);
  exchange(links);
  const auto sweep = [&](int count) {
    if (should_stop && links.lattice().communicator.any(should_stop())) {
      throw StoppedEarly("stopped during gauge fixing");
    }
    for (int half_sweep = 0; half_sweep < 2 * count; ++half_sweep) {
      relax(view(fixed.rotation), view(links), directions, half_sweep % 2, stretch,
            early_end.has_value());
      exchange(fixed.rotation);
    }
    fixed.sweeps += count;
  };

  if (early_end) {
    const auto summed_trace = [&] {
      return links.lattice().communicator.sum(
          local_trace(view(fixed.rotation), view(links), directions));
    };
    for (double now = summed_trace(); fixed.sweeps < settings.max_sweeps;) {
      sweep(1);
      const double before = std::exchange(now, summed_trace());
      if (!(std::abs(1 - before / now) > early_end->accuracy)) break;
    }
    fixed.theta = worst_theta(fixed.rotation, links, directions);
    return fixed;
  }
  while ((fixed.theta = worst_theta(fixed.rotation, links, directions)) > settings.tolerance) {
    if (fixed.sweeps >= settings.max_sweeps) {
      std::ostringstream message;
      message << to_string(settings.condition) << " fixing reached " << fixed.theta << ", not "
              << settings.tolerance << ", in its limit of " << settings.max_sweeps << " sweeps";
      throw SolveError(message.str());
    }
    sweep(std::min(sweeps_between_checks, settings.max_sweeps - fixed.sweeps));
  }
  return fixed;
}

GaugeField rotated_links(const GaugeField& links, const GaugeRotation& rotation) {
  GaugeField result(links.lattice());
  rotation.exchange_halo();
  rotate_links(view(result), view(rotation), view(links));
  result.exchange_halo();
  return result;
}

void rotate(const FermionField& psi, const GaugeRotation& rotation) {
  multiply_by_rotation(view(psi), view(rotation), false);
}

void rotate_back(const FermionField& psi, const GaugeRotation& rotation) {
  multiply_by_rotation(view(psi), view(rotation), true);
}

}  // namespace modqcd

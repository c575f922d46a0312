#include "hmc/gauge_action.hpp"

#include "fields/algebra/su3.hpp"
#include "kernels/gauge/algebra_view.hpp"
#include "kernels/gauge/gauge_observables.hpp"
#include "kernels/gauge/link_paths.hpp"

namespace modqcd::hmc {
namespace {

/// A GPU is short of cache bandwidth here, so it loads two rows of each link and computes the
/// third. A CPU is short of arithmetic, so it loads all three.
constexpr LinkRows rows = runs_on_gpu ? LinkRows::two : LinkRows::three;

/// The mean of Re tr / 3 over all 2×1 loops. The halo must be filled.
double rectangle(const GaugeField& links) {
  const FieldView u = view(links);
  const double sum = sum_over_sites(
      "rectangle", u, KOKKOS_LAMBDA(const Coordinate& x) {
        double traces = 0;
        MODQCD_KEEP_LOOP
        for (int plane = 0; plane < dimensions * dimensions; ++plane) {
          const int mu = plane / dimensions;
          const int nu = plane % dimensions;
          if (mu == nu) continue;
          const HalfPlane<+1, rows> p{u, u.site(x), Axis(u, x, mu), Axis(u, x, nu)};
          const ColourMatrix one_way = p.right(0, 0) * p.right(1, 0) * p.up(2, 0);
          traces += trace_with_adjoint(one_way, p.up(0, 0) * p.right(0, 1) * p.right(1, 1)).re;
        }
        return traces;
      });
  constexpr int per_site = 12;
  return links.lattice().communicator.sum(sum) /
         static_cast<double>(volume(links.lattice().extents()) * per_site * colours);
}

/// Adds the paths from x to x+μ round the plaquette, times `weight`, and round the three rectangles
/// that hold it. Paths that reach the same site are added before their common links are multiplied
/// on, which takes 11 products in place of 14.
template <int Side>
KOKKOS_FORCEINLINE_FUNCTION void add_long_staples(ColourMatrix& sum, const HalfPlane<Side, rows>& p,
                                                  double weight) {
  ColourMatrix corner = p.left(0, 0) * p.up(-1, 0) * p.right(-1, 1);
  const ColourMatrix first = p.up(0, 0);
  corner += weight * first;
  ColourMatrix far_corner = first * p.up(0, 1) * p.right(0, 2) * p.down(1, 2);
  const ColourMatrix top = p.right(0, 1);
  far_corner += corner * top;
  const ColourMatrix two_links = first * top;
  sum += far_corner * p.down(1, 1);
  sum += two_links * p.right(1, 1) * p.down(2, 1) * p.left(2, 0);
}

/// P ← P + factor TA(staples U†)
KOKKOS_FORCEINLINE_FUNCTION void add_loops(const AlgebraView& momenta, const FieldView& u,
                                           const Coordinate& x, int mu, const ColourMatrix& staples,
                                           double factor) {
  ColourMatrix sum =
      factor * traceless_antihermitian(staples * adjoint(load_matrix(u, u.site(x), mu)));
  sum += momenta.load(x, mu);
  momenta.store(x, mu, sum);
}

void add_plaquette_force(const AlgebraView& momenta, const FieldView& u, double factor) {
  constexpr int teams_per_core = 3;
  for_each_link<teams_per_core>(
      "plaquette_force", u.box, KOKKOS_LAMBDA(const Coordinate& x, int mu) {
        add_loops(momenta, u, x, mu, sum_of_staples<rows>(u, x, mu), factor);
      });
}

/// Rectangles count with `factor`, and plaquettes `weight` times as much.
void add_rectangle_force(const AlgebraView& momenta, const FieldView& u, double factor,
                         double weight) {
  constexpr int teams_per_core = 2;
  for_each_link<teams_per_core>(
      "rectangle_force", u.box, KOKKOS_LAMBDA(const Coordinate& x, int mu) {
        const SiteIndex site = u.site(x);
        const Axis along(u, x, mu);
        ColourMatrix staples{};
        MODQCD_KEEP_LOOP
        for (int nu = 0; nu < dimensions; ++nu) {
          if (nu == mu) continue;
          const Axis across(u, x, nu);
          add_long_staples(staples, HalfPlane<+1, rows>{u, site, along, across}, weight);
          add_long_staples(staples, HalfPlane<-1, rows>{u, site, along, across}, weight);
        }
        add_loops(momenta, u, x, mu, staples, factor);
      });
}

}  // namespace

double GaugeAction::value(const GaugeField& links) {
  double per_site = 6 * (1 - 8 * c1_) * (1 - plaquette(links));  // this fills the halo
  if (c1_ != 0) per_site += 12 * c1_ * (1 - rectangle(links));
  return beta_ * static_cast<double>(volume(links.lattice().extents())) * per_site;
}

void GaugeAction::add_force(const AlgebraField& momenta, const GaugeField& links, double step,
                            ForceUse /*use*/) {
  links.exchange_halo();
  const double factor = step * beta_ / (2 * colours);
  if (c1_ == 0) {
    add_plaquette_force({view(momenta)}, view(links), factor);
  } else {
    add_rectangle_force({view(momenta)}, view(links), factor * c1_, (1 - 8 * c1_) / c1_);
  }
}

Actions quenched(const GaugeCouplings& couplings) {
  Actions actions;
  actions.push_back(std::make_unique<GaugeAction>(couplings));
  return actions;
}

}  // namespace modqcd::hmc

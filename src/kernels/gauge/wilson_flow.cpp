#include "kernels/gauge/wilson_flow.hpp"

#include <array>
#include <numbers>

#include "fields/algebra/su3.hpp"
#include "kernels/gauge/algebra_view.hpp"
#include "kernels/gauge/link_paths.hpp"

namespace modqcd {
namespace {

/// X ← kept X + added Z, and then U ← exp(ε X) U.
struct FlowStage {
  double kept;
  double added;
};

void update_exponent(const AlgebraView& exponent, const FieldView& u, FlowStage stage) {
  constexpr int teams_per_core = 3;
  for_each_link<teams_per_core>(
      "flow_exponent", u.box, KOKKOS_LAMBDA(const Coordinate& x, int mu) {
        const ColourMatrix staples = sum_of_staples(u, x, mu);
        ColourMatrix sum =
            stage.added * traceless_antihermitian(staples * adjoint(load_matrix(u, u.site(x), mu)));
        sum += stage.kept * exponent.load(x, mu);
        exponent.store(x, mu, sum);
      });
}

KOKKOS_INLINE_FUNCTION ColourMatrix field_strength(const FieldView& u, const Coordinate& x, int mu,
                                                   int nu) {
  return 0.25 * traceless_antihermitian(clover_leaves(u, x, mu, nu));
}

}  // namespace

CloverObservables clover_observables(const GaugeField& links) {
  links.exchange_halo();
  const FieldView u = view(links);
  const SlabOrder order(u.box.extents);
  double squares = 0;
  double products = 0;
  Kokkos::parallel_reduce(
      "clover", SiteRange(0, u.box.sites()),
      KOKKOS_LAMBDA(SiteIndex number, double& square, double& product) {
        const Coordinate x = order.position(static_cast<unsigned>(number));
        MODQCD_KEEP_LOOP
        for (int i = 0; i < time_direction; ++i) {
          const ColourMatrix electric = field_strength(u, x, i, time_direction);
          const ColourMatrix magnetic = field_strength(u, x, (i + 1) % 3, (i + 2) % 3);
          square += trace_with_adjoint(electric, electric).re;
          square += trace_with_adjoint(magnetic, magnetic).re;
          product += trace_with_adjoint(electric, magnetic).re;
        }
      },
      squares, products);
  std::array sums{squares, products};
  links.lattice().communicator.sum(sums);
  return {sums[0] / static_cast<double>(volume(links.lattice().extents())),
          sums[1] / (4 * std::numbers::pi * std::numbers::pi)};
}

WilsonFlow::WilsonFlow(const GaugeField& start)
    : links_(start.lattice()), exponent_(start.lattice()) {
  copy_links(links_, start);
}

void WilsonFlow::advance(double step) {
  for (const FlowStage stage : {FlowStage{0, 1.0 / 4}, {-17.0 / 9, 8.0 / 9}, {-1, 3.0 / 4}}) {
    links_.exchange_halo();
    update_exponent({view(exponent_)}, view(links_), stage);
    move_links(links_, exponent_, step);
  }
}

}  // namespace modqcd

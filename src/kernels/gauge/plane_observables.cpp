#include "kernels/gauge/plane_observables.hpp"

#include "fields/algebra/su3.hpp"
#include "kernels/gauge/link_paths.hpp"

namespace modqcd {
namespace {

double mean_over_sites(const Lattice& lattice, double local_sum) {
  return lattice.communicator.sum(local_sum) / static_cast<double>(volume(lattice.extents()));
}

/// On the first local layer along μ: line ← (the local links) × (the next rank's line).
void extend_lines(const FieldView& lines, const FieldView& u, int mu, bool starts) {
  for_each_site(
      "polyakov_lines", u, KOKKOS_LAMBDA(const Coordinate& x) {
        if (x[mu] != 0) return;
        const int length = u.box.extents[mu];
        ColourMatrix line =
            starts ? unit_matrix() : load_matrix(lines, lines.site(shifted(x, mu, length)), 0);
        for (int step = length - 1; step >= 0; --step) {
          line = load_matrix(u, u.site(shifted(x, mu, step)), mu) * line;
        }
        store_matrix(lines, lines.site(x), 0, line);
      });
}

}  // namespace

double plane_plaquette(const GaugeField& links, int mu, int nu) {
  const FieldView u = view(links);
  const double sum = sum_over_sites(
      "plane_plaquette", u, KOKKOS_LAMBDA(const Coordinate& x) {
        const HalfPlane<+1> plane{u, u.site(x), Axis(u, x, mu), Axis(u, x, nu)};
        return trace_with_adjoint(plane.staple(), plane.right(0, 0)).re;
      });
  return mean_over_sites(links.lattice(), sum) / colours;
}

double plane_energy_with_trace(const GaugeField& links, int mu, int nu) {
  const FieldView u = view(links);
  const double sum = sum_over_sites(
      "plane_energy", u, KOKKOS_LAMBDA(const Coordinate& x) {
        ColourMatrix difference = clover_leaves(u, x, mu, nu);
        difference += -1.0 * adjoint(difference);
        return trace_with_adjoint(difference, difference).re / (8 * 8);
      });
  return mean_over_sites(links.lattice(), sum);
}

std::complex<double> polyakov_loop(const GaugeField& links, int mu) {
  const Lattice& lattice = links.lattice();
  const int pieces = lattice.decomposition.grid[mu];
  const Field field(lattice, ColourMatrix::size, 1);
  const FieldView lines = view(field);
  for (int piece = 0; piece < pieces; ++piece) {
    if (piece > 0) field.exchange_halo();
    extend_lines(lines, view(links), mu, piece == 0);
  }
  // The other layers hold zeros, and each rank along μ has the whole loop.
  const auto mean = [&](double local_sum) {
    return mean_over_sites(lattice, local_sum) * lattice.extents()[mu] / (pieces * colours);
  };
  const double re = sum_over_sites(
      "polyakov_real", lines, KOKKOS_LAMBDA(const Coordinate& x) {
        return trace(load_matrix(lines, lines.site(x), 0)).re;
      });
  const double im = sum_over_sites(
      "polyakov_imaginary", lines, KOKKOS_LAMBDA(const Coordinate& x) {
        return trace(load_matrix(lines, lines.site(x), 0)).im;
      });
  return {mean(re), mean(im)};
}

}  // namespace modqcd

#include "kernels/forces/link_norms.hpp"

#include <cmath>

#include "fields/parallel.hpp"
#include "kernels/gauge/algebra_view.hpp"

namespace modqcd {
namespace {

/// The largest |M| among the matrices M = body(x, μ) of all links.
template <class Body>
double largest_norm(const char* label, const Lattice& lattice, const Body& body) {
  const Coordinate extents = lattice.local_box().extents;
  double largest = 0;
  Kokkos::parallel_reduce(
      label, SiteRange(0, volume(extents)),
      KOKKOS_LAMBDA(SiteIndex index, double& square) {
        const Coordinate x = canonical_coordinate(index, extents);
        for (int mu = 0; mu < dimensions; ++mu) {
          const ColourMatrix m = body(x, mu);
          square = fmax(square, trace_with_adjoint(m, m).re);
        }
      },
      Kokkos::Max<double>(largest));
  return std::sqrt(lattice.communicator.max(std::fmax(largest, 0)));
}

}  // namespace

void set_zero(const AlgebraField& force) {
  const FieldView f = view(force);
  fill_with_zeros(f.values.data(), f.values.span());
}

double spend_force(const AlgebraField& momenta, const AlgebraField& force, double step) {
  const AlgebraView p{view(momenta)};
  const AlgebraView f{view(force)};
  return largest_norm(
      "spend_force", force.lattice(), KOKKOS_LAMBDA(const Coordinate& x, int mu) {
        const ColourMatrix spent = f.load(x, mu);
        ColourMatrix sum = step * spent;
        sum += p.load(x, mu);
        p.store(x, mu, sum);
        f.store(x, mu, ColourMatrix{});
        return spent;
      });
}

double largest_difference(const GaugeField& u, const GaugeField& v) {
  const FieldView first = view(u);
  const FieldView second = view(v);
  return largest_norm(
      "largest_difference", u.lattice(), KOKKOS_LAMBDA(const Coordinate& x, int mu) {
        ColourMatrix difference = -1.0 * load_matrix(second, second.site(x), mu);
        difference += load_matrix(first, first.site(x), mu);
        return difference;
      });
}

}  // namespace modqcd

#include "kernels/gauge/link_motion.hpp"

#include "fields/algebra/su3.hpp"
#include "kernels/gauge/algebra_view.hpp"
#include "kernels/gauge/link_paths.hpp"

namespace modqcd {
namespace {

constexpr int teams_per_core = 3;  // with more, the link update spills registers

KOKKOS_FORCEINLINE_FUNCTION void normalise_row(ColourMatrix& m, int row) {
  const double scale = 1 / compat::math::sqrt(norm(m(row, 0)) + norm(m(row, 1)) + norm(m(row, 2)));
  MODQCD_UNROLL
  for (int a = 0; a < colours; ++a) m(row, a) = scale * m(row, a);
}

/// Gram and Schmidt's method on the first two rows.
KOKKOS_FORCEINLINE_FUNCTION ColourMatrix orthonormalised(ColourMatrix m) {
  normalise_row(m, 0);
  const ComplexDouble overlap =
      conj(m(0, 0)) * m(1, 0) + conj(m(0, 1)) * m(1, 1) + conj(m(0, 2)) * m(1, 2);
  MODQCD_UNROLL
  for (int a = 0; a < colours; ++a) m(1, a) -= overlap * m(0, a);
  normalise_row(m, 1);
  complete_third_row(m);
  return m;
}

}  // namespace

double squared_norm(const AlgebraField& x) {
  const AlgebraView generators{view(x)};
  return x.lattice().communicator.sum(sum_over_sites(
      "algebra_norm", generators.field, KOKKOS_LAMBDA(const Coordinate& position) {
        double sum = 0;
        for (int mu = 0; mu < dimensions; ++mu) {
          const ColourMatrix m = generators.load(position, mu);
          sum += trace_with_adjoint(m, m).re;
        }
        return sum;
      }));
}

void move_links(const GaugeField& links, const AlgebraField& x, double step) {
  const FieldView u = view(links);
  const AlgebraView generators{view(x)};
  for_each_link<teams_per_core>(
      "move_links", u.box, KOKKOS_LAMBDA(const Coordinate& position, int mu) {
        const SiteIndex site = u.site(position);
        // Loaded first, so that it arrives while the exponential is computed.
        const ColourMatrix link = load_matrix(u, site, mu);
        store_matrix(u, site, mu, exponential(step * generators.load(position, mu)) * link);
      });
}

void set_unit_links(const GaugeField& links) {
  const FieldView u = view(links);
  for_each_link<teams_per_core>(
      "set_unit_links", u.box, KOKKOS_LAMBDA(const Coordinate& x, int mu) {
        store_matrix(u, u.site(x), mu, unit_matrix());
      });
}

void copy_links(const GaugeField& to, const GaugeField& from) {
  const FieldView out = view(to);
  const FieldView in = view(from);
  for_each_link<teams_per_core>(
      "copy_links", in.box, KOKKOS_LAMBDA(const Coordinate& x, int mu) {
        store_matrix(out, out.site(x), mu, load_matrix(in, in.site(x), mu));
      });
}

void round_to_single(const GaugeField& links) {
  const FieldView u = view(links);
  for_each_site(
      "round_to_single", u, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex site = u.site(x);
        for (int i = 0; i < GaugeField::site_components; ++i) {
          u(site, i) = {static_cast<float>(u(site, i).re), static_cast<float>(u(site, i).im)};
        }
      });
}

void reunitarise(const GaugeField& to, const GaugeField& from) {
  const FieldView out = view(to);
  const FieldView in = view(from);
  for_each_link<teams_per_core>(
      "reunitarise", in.box, KOKKOS_LAMBDA(const Coordinate& x, int mu) {
        store_matrix(out, out.site(x), mu, orthonormalised(load_matrix(in, in.site(x), mu)));
      });
}

}  // namespace modqcd

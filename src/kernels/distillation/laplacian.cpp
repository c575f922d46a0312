#include "kernels/distillation/laplacian.hpp"

#include "fields/parallel.hpp"
#include "kernels/gauge/spinor_hop.hpp"

namespace modqcd {

void apply_laplacian(const GaugeField& links, const FermionField& in, const FermionField& out,
                     const LaplacianTerms& terms) {
  exchange_spatial_halo(in);
  const FieldView u = view(links);
  const FieldView psi = view(in);
  const FieldView result = view(out);
  const double diagonal = 6 * terms.factor + terms.shift;
  for_each_site(
      "laplacian", result, KOKKOS_LAMBDA(const Coordinate& x) {
        Spinor hops{};
        for (int i = 0; i < time_direction; ++i) {
          const Coordinate behind = shifted(x, i, -1);
          add_hop(hops, load_matrix(u, u.site(x), i), psi, psi.site(shifted(x, i, 1)));
          add_hop(hops, adjoint(load_matrix(u, u.site(behind), i)), psi, psi.site(behind));
        }
        const SiteIndex from = psi.site(x);
        const SiteIndex to = result.site(x);
        MODQCD_UNROLL
        for (int i = 0; i < spin_colours; ++i) {
          result(to, i) =
              diagonal * psi(from, i) - terms.factor * hops[i] + terms.kept * result(to, i);
        }
      });
}

}  // namespace modqcd

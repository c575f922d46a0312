// Row α of a gamma matrix has its one entry Γ(α) in column α xor flip. So, with tr on colour,
//
//   Tr[ Γ L ] = Σ_α Γ(α) tr L[α xor flip][α],
//   Tr[ Γ L Γ R ] = Σ_αβ Γ(α) Γ(β) tr( L[α xor flip][β] R[β xor flip][α] ).
//
// The four matrices with one flip share these colour traces, and differ by signs and a constant.
#include "kernels/contractions/four_quark.hpp"

#include "fields/algebra/colour_matrix.hpp"
#include "fields/algebra/gamma.hpp"
#include "kernels/contractions/momentum_projection.hpp"
#include "kernels/contractions/site_batch.hpp"

namespace modqcd {
namespace {

/// Γ(row) / Γ(0)
KOKKOS_FORCEINLINE_FUNCTION double row_sign(int signs, int row) {
  return Gamma{0, signs, 0}.power_in_row(row) == 0 ? 1 : -1;
}

/// Leaves out the constant Γ(0)². The value at 4 flip + signs is Tr[ Γ L ] Tr[ Γ R ], and the value
/// 16 places later is Tr[ Γ L Γ R ].
void set_traces(const SiteBatch& batch, const FieldView& left, const FieldView& right) {
  for_each_site_part(
      "four_quark_traces", batch, spins, KOKKOS_LAMBDA(int site, int flip) {
        const SiteEntries l(left, batch.position(site));
        const SiteEntries r(right, batch.position(site));
        std::array<ComplexDouble, spins> of_left{};
        std::array<ComplexDouble, spins> of_right{};
        std::array<ComplexDouble, spins> joined{};
        for (int alpha = 0; alpha < spins; ++alpha) {
          const ComplexDouble left_trace = trace(l.matrix(spins * (alpha ^ flip) + alpha));
          const ComplexDouble right_trace = trace(r.matrix(spins * (alpha ^ flip) + alpha));
          MODQCD_UNROLL
          for (int signs = 0; signs < spins; ++signs) {
            of_left[signs] += row_sign(signs, alpha) * left_trace;
            of_right[signs] += row_sign(signs, alpha) * right_trace;
          }
          for (int beta = 0; beta < spins; ++beta) {
            const ComplexDouble product =
                trace_with_adjoint(l.matrix(spins * (alpha ^ flip) + beta),
                                   adjoint(r.matrix(spins * (beta ^ flip) + alpha)));
            MODQCD_UNROLL
            for (int signs = 0; signs < spins; ++signs) {
              joined[signs] += row_sign(signs, alpha ^ beta) * product;
            }
          }
        }
        MODQCD_UNROLL
        for (int signs = 0; signs < spins; ++signs) {
          batch.values(site, spins * flip + signs) = of_left[signs] * of_right[signs];
          batch.values(site, numbered_gammas + spins * flip + signs) = joined[signs];
        }
      });
}

}  // namespace

// The product is S1 S2† γ5, and γ5 = diag(1, 1, -1, -1).
PropagatorField open_pseudoscalar(const PropagatorField& first, const PropagatorField& second) {
  PropagatorField meson(first.lattice());
  const FieldView out = view(meson);
  const FieldView s1 = view(first);
  const FieldView s2 = view(second);
  for_each_site(
      "open_pseudoscalar", out, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteEntries quark(s1, x);
        const SiteEntries antiquark(s2, x);
        for (int block = 0; block < spins * spins; ++block) {
          const int row = block / spins;
          const int column = block % spins;
          ColourMatrix sum{};
          for (int source = 0; source < spins; ++source) {
            sum += quark.matrix(spins * row + source) *
                   adjoint(antiquark.matrix(spins * column + source));
          }
          store_matrix(out, out.site(x), block, (column < 2 ? 1.0 : -1.0) * sum);
        }
      });
  return meson;
}

FourQuarkTraces four_quark_traces(const PropagatorField& left, const PropagatorField& right,
                                  int first_slice) {
  Projection projection;
  projection.origin[time_direction] = first_slice;
  const auto sums = project_on_momenta(
      left.lattice(), projection, 2 * numbered_gammas,
      [&](const SiteBatch& batch) { set_traces(batch, view(left), view(right)); });

  const int times = left.lattice().extents()[time_direction];
  FourQuarkTraces traces;
  for (int n = 0; n < numbered_gammas; ++n) {
    const Gamma gamma = numbered_gamma(n);
    const std::complex<double> constant = gamma.entry_in_row(0) * gamma.entry_in_row(0);
    const int value = spins * gamma.flip + gamma.signs;
    for (int t = 0; t < times; ++t) {
      traces.two_traces.push_back(constant * sums[value * times + t]);
      traces.one_trace.push_back(constant * sums[(numbered_gammas + value) * times + t]);
    }
  }
  return traces;
}

}  // namespace modqcd

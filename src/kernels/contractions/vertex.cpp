#include "kernels/contractions/vertex.hpp"

#include "fields/algebra/gamma.hpp"
#include "fields/algebra/su3.hpp"
#include "kernels/contractions/momentum_projection.hpp"
#include "kernels/contractions/site_batch.hpp"

namespace modqcd {
namespace {

using Matrix = std::vector<std::complex<double>>;

constexpr int blocks = spins * spins;
constexpr int entries = spin_colours * spin_colours;

/// Puts a block of spins into a site's values, which are a whole matrix.
KOKKOS_FORCEINLINE_FUNCTION void set_block(const SiteBatch& batch, int site, int block,
                                           const ColourMatrix& matrix) {
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) {
    const int row = colours * (block / spins) + i / colours;
    const int column = colours * (block % spins) + i % colours;
    batch.values(site, spin_colours * row + column) = matrix.entries[i];
  }
}

void set_leg(const SiteBatch& batch, const FieldView& s, const FieldView& phase,
             const FieldView& rotation, bool is_rotated) {
  for_each_site_part(
      "vertex_leg", batch, blocks, KOKKOS_LAMBDA(int site, int block) {
        const Coordinate x = batch.position(site);
        ColourMatrix matrix = SiteEntries(s, x).matrix(block);
        if (is_rotated) matrix = SiteEntries(rotation, x).matrix(0) * matrix;
        set_block(batch, site, block, phase(phase.site(x), 0) * matrix);
      });
}

/// phase S_out† S_in, summed over the colour at x but with one spin there for each quark.
void set_product(const SiteBatch& batch, const FieldView& in, int in_spin, const FieldView& out,
                 int out_spin, const FieldView& phase) {
  for_each_site_part(
      "vertex_product", batch, blocks, KOKKOS_LAMBDA(int site, int block) {
        const Coordinate x = batch.position(site);
        const ColourMatrix product =
            adjoint(SiteEntries(out, x).matrix(spins * out_spin + block / spins)) *
            SiteEntries(in, x).matrix(spins * in_spin + block % spins);
        set_block(batch, site, block, phase(phase.site(x), 0) * product);
      });
}

Matrix mean_matrix(const Lattice& lattice, const std::function<void(const SiteBatch&)>& evaluate) {
  const auto slices = project_on_momenta(lattice, {}, entries, evaluate);
  const auto sites = static_cast<double>(volume(lattice.extents()));
  const std::size_t times = slices.size() / entries;
  Matrix mean(entries);
  for (std::size_t i = 0; i < slices.size(); ++i) mean[i / times] += slices[i] / sites;
  return mean;
}

}  // namespace

Matrix mean_leg(const PropagatorField& propagator, const Profile& phase,
                const std::optional<GaugeRotation>& rotation) {
  const FieldView g = rotation ? view(*rotation) : FieldView{};
  return mean_matrix(propagator.lattice(), [&](const SiteBatch& batch) {
    set_leg(batch, view(propagator), view(phase), g, rotation.has_value());
  });
}

// Each pair of spins at x serves the four matrices γ5 Γ(n) that have an entry there.
Matrix mean_bilinears(const PropagatorField& in, const PropagatorField& out, const Profile& phase) {
  Matrix bilinears(std::size_t{numbered_gammas} * entries);
  for (int pair = 0; pair < blocks; ++pair) {
    const int out_spin = pair / spins;
    const int in_spin = pair % spins;
    const Matrix product = mean_matrix(in.lattice(), [&](const SiteBatch& batch) {
      set_product(batch, view(in), in_spin, view(out), out_spin, view(phase));
    });
    for (int n = 0; n < numbered_gammas; ++n) {
      const Gamma inner = gamma_5 * numbered_gamma(n);
      if (inner.column(out_spin) != in_spin) continue;
      for (int i = 0; i < entries; ++i) {
        const int row_spin = i / spin_colours / colours;
        bilinears[n * entries + i] +=
            gamma_5.entry_in_row(row_spin) * inner.entry_in_row(out_spin) * product[i];
      }
    }
  }
  return bilinears;
}

}  // namespace modqcd

// A chain must continue the same in later releases: change nothing that alters a number.
#include "hmc/noise.hpp"

#include <numbers>

#include "fields/noise/philox.hpp"
#include "kernels/gauge/algebra_view.hpp"
#include "kernels/gauge/link_paths.hpp"

namespace modqcd::hmc {
namespace {

constexpr int teams_per_core = 4;

enum class Purpose : std::uint64_t { metropolis, momenta, hot_start, pseudofermions };

/// Four of a link's random numbers, starting with number 4 × `block`. They are uniform in (0, 1).
KOKKOS_INLINE_FUNCTION std::array<double, 4> uniforms(const Noise& noise, Purpose purpose,
                                                      std::uint64_t link, std::uint64_t block) {
  return Philox{{noise.seed, static_cast<std::uint64_t>(noise.chain)}}.uniforms(
      {link, block, static_cast<std::uint64_t>(purpose),
       static_cast<std::uint64_t>(noise.trajectory)});
}

/// The Gaussian numbers of each link of a field.
struct LinkNoise {
  Noise noise;
  Purpose purpose;
  Coordinate origin;
  Coordinate lattice;

  template <int Count>
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::array<ComplexDouble, Count> draw(Coordinate x,
                                                                             int mu) const {
    for (int nu = 0; nu < dimensions; ++nu) x[nu] += origin[nu];
    const SiteIndex link = dimensions * canonical_index(x, lattice) + mu;
    std::array<ComplexDouble, Count> result{};
    MODQCD_UNROLL
    for (int i = 0; i < Count; i += 2) {
      // With Philox::gaussians GCC fuses other products in the momenta, which alters their last
      // bit.
      const std::array<double, 4> numbers = uniforms(noise, purpose, link, i / 2);
      result[i] = gaussian(numbers[0], numbers[1]);
      result[i + 1] = gaussian(numbers[2], numbers[3]);
    }
    return result;
  }
};

LinkNoise link_noise(const Noise& noise, Purpose purpose, const Field& field) {
  return {noise, purpose, field.lattice().local_box().origin, field.lattice().extents()};
}

}  // namespace

// P = i Σ p_a λ_a / 2, with Gell-Mann's matrices and p_a of variance 1.
void Noise::draw_momenta(const AlgebraField& momenta) const {
  const AlgebraView out{view(momenta)};
  const LinkNoise source = link_noise(*this, Purpose::momenta, momenta);
  for_each_link<teams_per_core>(
      "draw_momenta", out.field.box, KOKKOS_LAMBDA(const Coordinate& x, int mu) {
        const auto p = source.draw<4>(x, mu);
        const double eighth = std::numbers::inv_sqrt3 * p[3].im;
        ColourMatrix m{};
        m(0, 1) = p[0];
        m(0, 2) = p[1];
        m(1, 2) = p[2];
        m(0, 0).im = eighth + p[3].re;
        m(1, 1).im = eighth - p[3].re;
        out.store(x, mu, 0.5 * m);
      });
}

// Orthonormalised Gaussian rows have Haar's measure.
void Noise::draw_links(const GaugeField& links) const {
  const FieldView u = view(links);
  const LinkNoise source = link_noise(*this, Purpose::hot_start, links);
  for_each_link<teams_per_core>(
      "draw_links", u.box, KOKKOS_LAMBDA(const Coordinate& x, int mu) {
        const auto rows = source.draw<2 * colours>(x, mu);
        ColourMatrix m{};
        MODQCD_UNROLL
        for (int i = 0; i < 2 * colours; ++i) m.entries[i] = rows[i];
        store_matrix(u, u.site(x), mu, m);
      });
  reunitarise(links, links);
}

void Noise::draw_fermion(const FermionField& eta, int term, int slice) const {
  const FieldView out = view(eta);
  const Noise noise = *this;
  const Coordinate lattice = eta.lattice().extents();
  const std::uint64_t first_block =
      (static_cast<std::uint64_t>(term) << 32) + static_cast<std::uint64_t>(slice) * spin_colours;
  for_each_site(
      "draw_fermion", out, KOKKOS_LAMBDA(const Coordinate& x) {
        constexpr double width = std::numbers::sqrt2 / 2;
        Coordinate global = x;
        for (int mu = 0; mu < dimensions; ++mu) global[mu] += out.box.origin[mu];
        const SiteIndex site = out.site(x);
        for (int k = 0; k < spin_colours; k += 2) {
          const std::array<double, 4> numbers = uniforms(
              noise, Purpose::pseudofermions, canonical_index(global, lattice), first_block + k);
          out(site, k) = width * gaussian(numbers[0], numbers[1]);
          out(site, k + 1) = width * gaussian(numbers[2], numbers[3]);
        }
      });
}

double Noise::uniform() const {
  return uniforms(*this, Purpose::metropolis, 0, 0)[0];
}

}  // namespace modqcd::hmc

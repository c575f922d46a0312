#include "kernels/contractions/baryon_terms.hpp"

#include "kernels/contractions/wick.hpp"

namespace modqcd {
namespace {

constexpr std::array<Gamma, 3> spatial_gammas{gamma_x, gamma_y, gamma_z};
constexpr Gamma c_gamma_5 = gamma_x * gamma_z;

/// For the diquark matrices A of the two operators. The source has the transpose of γt A† γt.
BaryonSpins spins_of(const Gamma& sink, const Gamma& source, const SpinMatrix& spectator) {
  const Gamma barred = gamma_t * adjoint(source) * gamma_t;
  const bool is_symmetric = barred.power_in_row(0) == barred.power_in_row(barred.column(0));
  return {{{1, sink}}, {{is_symmetric ? 1.0 : -1.0, barred}}, spectator};
}

std::vector<BaryonSpins> spin_structures(const BaryonOperator& baryon,
                                         const SpinMatrix& projector) {
  if (!baryon.has_spin_three_halves) return {spins_of(c_gamma_5, c_gamma_5, projector)};
  // Σ_ij (δ_ji - γj γi / 3) ⟨O_i Ō_j⟩
  std::vector<BaryonSpins> structures;
  for (const Gamma& i : spatial_gammas) {
    for (const Gamma& j : spatial_gammas) {
      const SpinMatrix between{{i == j ? 2.0 / 3 : -1.0 / 3, j * i}};
      structures.push_back(
          spins_of(c_gamma_5 * gamma_5 * i, c_gamma_5 * gamma_5 * j, projector * between));
    }
  }
  return structures;
}

}  // namespace

SpinProjector SpinProjector::parity(int sign, std::optional<int> axis) {
  const Gamma spin =
      axis ? spatial_gammas[(*axis + 1) % 3] * spatial_gammas[(*axis + 2) % 3] : Gamma{};
  const std::complex<double> half = axis ? std::complex<double>(0, -0.5) : 0.5;
  return {{{half, spin}, {static_cast<double>(sign) * half, gamma_t * spin}}};
}

BaryonTerms baryon_terms(const BaryonOperator& baryon,
                         const std::array<SpinProjector, baryon_channels>& projectors) {
  BaryonTerms terms;
  for (int channel = 0; channel < baryon_channels; ++channel) {
    for (const BaryonSpins& spins : spin_structures(baryon, projectors[channel].parts)) {
      add_baryon_terms(terms, channel, baryon_contractions(baryon), spins);
    }
  }
  return terms;
}

}  // namespace modqcd

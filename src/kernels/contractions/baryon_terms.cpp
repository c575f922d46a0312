#include "kernels/contractions/baryon_terms.hpp"

#include <algorithm>

namespace modqcd {
namespace {

using Triple = std::array<int, 3>;

/// Weights are of order 1, unless they have cancelled up to rounding.
constexpr double cancelled = 1e-12;

constexpr std::array<Gamma, 3> spatial_gammas{gamma_x, gamma_y, gamma_z};
constexpr Gamma c_gamma_5 = gamma_x * gamma_z;

/// The diquark matrices at sink and source, and what stands between their spectators.
struct SpinStructure {
  Gamma sink;
  Gamma source;
  SpinProjector::Part between;
};

std::vector<SpinStructure> spin_structures(const BaryonOperator& baryon) {
  if (!baryon.has_spin_three_halves) return {{c_gamma_5, c_gamma_5, {1, Gamma{}}}};
  // Σ_ij (δ_ji - γj γi / 3) ⟨O_i Ō_j⟩
  std::vector<SpinStructure> structures;
  for (const Gamma& i : spatial_gammas) {
    for (const Gamma& j : spatial_gammas) {
      structures.push_back(
          {c_gamma_5 * gamma_5 * i, c_gamma_5 * gamma_5 * j, {i == j ? 2.0 / 3 : -1.0 / 3, j * i}});
    }
  }
  return structures;
}

/// Sink quark k has `flavours[k]` and is joined to source quark `partners[k]`.
struct Contraction {
  double weight;
  Triple flavours;
  Triple partners;
};

std::vector<Contraction> contractions(const BaryonOperator& baryon) {
  std::vector<Contraction> found;
  for (const BaryonOperator::Product& sink : baryon.products) {
    for (const BaryonOperator::Product& source : baryon.products) {
      Triple partners{0, 1, 2};
      do {
        const Triple joined{source.flavours[partners[0]], source.flavours[partners[1]],
                            source.flavours[partners[2]]};
        if (joined == sink.flavours)
          found.push_back({sink.weight * source.weight, joined, partners});
      } while (std::next_permutation(partners.begin(), partners.end()));
    }
  }
  return found;
}

/// A(α1, α2) Ā(β2, β1) P(β3, α3) det(...), summed over the spins, where Ā = γt A† γt.
void add_terms(BaryonTerms& terms, int channel, const Contraction& contraction,
               const SpinStructure& structure, const SpinProjector::Part& projector) {
  const Gamma barred = gamma_t * adjoint(structure.source) * gamma_t;
  const Gamma spectator = projector.gamma * structure.between.gamma;
  const auto weight = contraction.weight * projector.weight * structure.between.weight;
  for (int rows = 0; rows < 4 * 4 * 4; ++rows) {
    const int alpha_1 = rows % 4;
    const int beta_2 = rows / 4 % 4;
    const int beta_3 = rows / 16;
    const Triple alpha{alpha_1, structure.sink.column(alpha_1), spectator.column(beta_3)};
    const Triple beta{barred.column(beta_2), beta_2, beta_3};
    Triple blocks{};
    for (int k = 0; k < 3; ++k) {
      blocks[k] = 16 * contraction.flavours[k] + 4 * alpha[k] + beta[contraction.partners[k]];
    }
    std::sort(blocks.begin(), blocks.end());
    terms[blocks][channel] += weight * structure.sink.entry_in_row(alpha_1) *
                              barred.entry_in_row(beta_2) * spectator.entry_in_row(beta_3);
  }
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
  for (const Contraction& contraction : contractions(baryon)) {
    for (const SpinStructure& structure : spin_structures(baryon)) {
      for (int channel = 0; channel < baryon_channels; ++channel) {
        for (const SpinProjector::Part& part : projectors[channel].parts) {
          add_terms(terms, channel, contraction, structure, part);
        }
      }
    }
  }
  std::erase_if(terms, [](const auto& term) {
    return std::ranges::all_of(term.second, [](const auto& z) { return std::abs(z) < cancelled; });
  });
  return terms;
}

}  // namespace modqcd

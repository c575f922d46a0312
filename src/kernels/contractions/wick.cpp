#include "kernels/contractions/wick.hpp"

#include <algorithm>
#include <numeric>

namespace modqcd {

int permutation_sign(std::span<const int> numbers) {
  int sign = 1;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) sign *= numbers[j] > numbers[i] ? -1 : 1;
  }
  return sign;
}

std::vector<Pairing> wick_pairings(std::span<const int> sink_flavours,
                                   std::span<const int> source_flavours) {
  std::vector<Pairing> pairings;
  std::vector<int> partners(source_flavours.size());
  std::iota(partners.begin(), partners.end(), 0);
  const auto is_alike = [&](int flavour, int partner) {
    return flavour == source_flavours[partner];
  };
  do {
    if (std::ranges::equal(sink_flavours, partners, is_alike)) {
      pairings.push_back({permutation_sign(partners), partners});
    }
  } while (std::next_permutation(partners.begin(), partners.end()));
  return pairings;
}

std::vector<BaryonContraction> baryon_contractions(const BaryonOperator& baryon) {
  std::vector<BaryonContraction> found;
  for (const BaryonOperator::Product& sink : baryon.products) {
    for (const BaryonOperator::Product& source : baryon.products) {
      for (const auto& [sign, partners] : wick_pairings(sink.flavours, source.flavours)) {
        found.push_back(
            {sink.weight * source.weight, sink.flavours, {partners[0], partners[1], partners[2]}});
      }
    }
  }
  return found;
}

SpinMatrix operator*(const SpinMatrix& a, const SpinMatrix& b) {
  SpinMatrix product;
  for (const auto& left : a) {
    for (const auto& right : b) {
      product.push_back({left.weight * right.weight, left.gamma * right.gamma});
    }
  }
  return product;
}

std::vector<SpinEntry> spin_entries(const SpinMatrix& matrix) {
  std::vector<SpinEntry> entries;
  for (const auto& [weight, gamma] : matrix) {
    for (int row = 0; row < 4; ++row) {
      entries.push_back({row, gamma.column(row), weight * gamma.entry_in_row(row)});
    }
  }
  return entries;
}

void add_baryon_terms(BaryonTerms& terms, int channel,
                      std::span<const BaryonContraction> contractions, const BaryonSpins& spins) {
  for (const SpinEntry& spectator : spin_entries(spins.spectator)) {
    for (const SpinEntry& sink : spin_entries(spins.sink)) {
      for (const SpinEntry& source : spin_entries(spins.source)) {
        const std::array alpha{sink.row, sink.column, spectator.column};
        const std::array beta{source.row, source.column, spectator.row};
        for (const auto& [weight, flavours, partners] : contractions) {
          std::array<int, 3> blocks{};
          for (int k = 0; k < 3; ++k)
            blocks[k] = 16 * flavours[k] + 4 * alpha[k] + beta[partners[k]];
          std::ranges::sort(blocks);
          terms[blocks][channel] += weight * spectator.value * sink.value * source.value;
        }
      }
    }
  }
  std::erase_if(terms,
                [](const auto& term) { return std::ranges::all_of(term.second, has_cancelled); });
}

}  // namespace modqcd

#include "kernels/contractions/two_baryons.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <utility>

#include "kernels/contractions/wick.hpp"

namespace modqcd {
namespace {

/// Quarks anticommute, so a sum of their products needs each set of them once, in rising order.
template <std::size_t Count>
using QuarkSum = std::map<std::array<SourceQuark, Count>, std::complex<double>>;

template <std::size_t Count>
void add_product(QuarkSum<Count>& sum, std::array<SourceQuark, Count> quarks,
                 std::complex<double> weight) {
  weight *= permutation_sign(quarks);
  std::ranges::sort(quarks);
  if (std::ranges::adjacent_find(quarks) == quarks.end()) sum[quarks] += weight;
}

QuarkSum<3> quarks_of(const BaryonState& state) {
  QuarkSum<3> sum;
  for (const auto& [weight, flavours, diquark, third_spin] : state.products) {
    for (const SpinEntry& entry : spin_entries({{weight, diquark}})) {
      const std::array spins{entry.row, entry.column, third_spin};
      std::array colours{0, 1, 2};
      do {
        std::array<SourceQuark, 3> quarks{};
        for (int k = 0; k < 3; ++k) quarks[k] = 12 * flavours[k] + 3 * spins[k] + colours[k];
        add_product(sum, quarks, static_cast<double>(permutation_sign(colours)) * entry.value);
      } while (std::next_permutation(colours.begin(), colours.end()));
    }
  }
  return sum;
}

QuarkSum<6> quarks_of(const PairState& pair, std::span<const BaryonState> states) {
  QuarkSum<6> sum;
  for (const PairState::Product& part : pair.products) {
    const QuarkSum<3> second = quarks_of(states[part.second]);
    for (const auto& [a, a_weight] : quarks_of(states[part.first])) {
      for (const auto& [b, b_weight] : second) {
        add_product(sum, std::array{a[0], a[1], a[2], b[0], b[1], b[2]},
                    part.weight * a_weight * b_weight);
      }
    }
  }
  std::erase_if(sum, [](const auto& term) { return has_cancelled(term.second); });
  return sum;
}

/// The ways to share six quarks, in rising order, between two baryons at the sink. The pairings
/// within each baryon are left to its block.
std::vector<Pairing> shares(const BaryonState& first, const BaryonState& second,
                            const std::array<SourceQuark, 6>& source) {
  std::array<int, 6> sink_flavours{};
  std::ranges::partial_sort_copy(first.products.front().flavours,
                                 std::span(sink_flavours).first(3));
  std::ranges::partial_sort_copy(second.products.front().flavours,
                                 std::span(sink_flavours).last(3));
  std::array<int, 6> source_flavours{};
  std::ranges::transform(source, source_flavours.begin(), flavour_of);
  std::vector<Pairing> pairings = wick_pairings(sink_flavours, source_flavours);
  std::erase_if(pairings, [](const Pairing& pairing) {
    const std::span partners(pairing.partners);
    return !std::ranges::is_sorted(partners.first(3)) || !std::ranges::is_sorted(partners.last(3));
  });
  return pairings;
}

/// Numbers entries in the order in which they are first asked for.
class EntryList {
 public:
  int place(const BlockEntry& entry) {
    const auto [known, is_new] =
        places_.try_emplace({entry.state, entry.quarks}, static_cast<int>(entries_.size()));
    if (is_new) entries_.push_back(entry);
    return known->second;
  }

  [[nodiscard]] const std::vector<BlockEntry>& entries() const { return entries_; }

 private:
  std::map<std::pair<int, std::array<SourceQuark, 3>>, int> places_;
  std::vector<BlockEntry> entries_;
};

/// Spelt out, as std::complex's product checks for NaN and so fills no vector lanes.
std::complex<double> product(const std::complex<double>& a, const std::complex<double>& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

}  // namespace

TwoBaryons::TwoBaryons(std::span<const BaryonState> states, std::span<const PairChannel> channels) {
  std::array<EntryList, 2> needed;
  for (const PairChannel& channel : channels) {
    std::vector<Term>& terms = channels_.emplace_back();
    const QuarkSum<6> source = quarks_of(channel.source, states);
    if (source.empty()) continue;
    for (const auto& [sink_weight, first, second] : channel.sink.products) {
      // All sets of the source's quarks have the same flavours.
      for (const auto& [sign, k] : shares(states[first], states[second], source.begin()->first)) {
        for (const auto& [q, source_weight] : source) {
          terms.push_back({sign * sink_weight * std::conj(source_weight),
                           {needed[0].place({first, {q[k[0]], q[k[1]], q[k[2]]}}),
                            needed[1].place({second, {q[k[3]], q[k[4]], q[k[5]]}})}});
        }
      }
    }
  }
  blocks_ = {BaryonBlocks(states, needed[0].entries()), BaryonBlocks(states, needed[1].entries())};
}

TwoBaryons TwoBaryons::by_total_spin(const BaryonOperator& first, const BaryonOperator& second) {
  enum State { first_up, first_down, second_up, second_down };
  const std::array states{spin_state(first, 0), spin_state(first, 1), spin_state(second, 0),
                          spin_state(second, 1)};
  constexpr double norm = std::numbers::sqrt2 / 2;
  std::vector<PairChannel> channels;
  for (const PairState& pair :
       {PairState{{{norm, first_up, second_down}, {-norm, first_down, second_up}}},
        PairState{{{1, first_up, second_up}}},
        PairState{{{norm, first_up, second_down}, {norm, first_down, second_up}}},
        PairState{{{1, first_down, second_down}}}}) {
    channels.push_back({pair, pair});
  }
  return {states, channels};
}

TwoBaryons TwoBaryons::proton_and_neutron() {
  const BaryonOperator proton{{{1, {0, 1, 0}}}};
  const BaryonOperator neutron{{{1, {1, 0, 1}}}};
  return by_total_spin(proton, neutron);
}

std::vector<std::complex<double>> TwoBaryons::correlators(std::span<const PropagatorField> quarks,
                                                          const Projection& projection) const {
  Projection opposite = projection;
  for (Momentum& p : opposite.momenta) p = {-p[0], -p[1], -p[2]};
  const DiracQuarks rotated(quarks);
  const BaryonBlocks::Sums first = blocks_[0].project(rotated, projection);
  const BaryonBlocks::Sums second = blocks_[1].project(rotated, opposite);

  const Lattice& lattice = rotated.lattice();
  const comm::Communicator& ranks = lattice.communicator;
  const std::size_t length = projection.momenta.size() * lattice.extents()[time_direction];
  std::vector<std::complex<double>> result(channels_.size() * length);
  std::complex<double>* row = result.data();
  for (const std::vector<Term>& terms : channels_) {
    // The ranks share the terms.
    for (std::size_t number = ranks.rank(); number < terms.size(); number += ranks.size()) {
      const Term term = terms[number];
      const std::complex<double>* a = first[term.entries[0]].data();
      const std::complex<double>* b = second[term.entries[1]].data();
      for (std::size_t i = 0; i < length; ++i) row[i] += product(term.weight, product(a[i], b[i]));
    }
    row += length;
  }
  ranks.sum({reinterpret_cast<double*>(result.data()), 2 * result.size()});
  return result;
}

std::size_t TwoBaryons::block_bytes(std::size_t momenta, int times) const {
  return (blocks_[0].entries() + blocks_[1].entries()) * momenta * times *
         sizeof(std::complex<double>);
}

}  // namespace modqcd

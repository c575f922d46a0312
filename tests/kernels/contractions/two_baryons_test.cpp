// The proton and neutron are held to a case of the program. These identities cover other pairs.
#include "kernels/contractions/two_baryons.hpp"

#include <gtest/gtest.h>

#include "support/reference_measurements.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using reference::relative_distance;
using Numbers = std::vector<reference::Complex>;

const reference::Torus torus{{3, 1, 2, 2}};
const Momentum p{1, 0, 1};
const Projection projection{{p}, {2, 0, 1, 1}};

Numbers one_baryon(const std::vector<reference::Propagator>& quarks,
                   const std::vector<reference::ThreeQuarks>& products, const Momentum& momentum) {
  const reference::SpinMatrix b = reference::gamma(0) * reference::gamma(2);
  const reference::SpinMatrix upper =
      (reference::SpinMatrix::Identity() + reference::gamma(3)) / 2.0;
  return reference::correlator(torus, reference::wick_density(quarks, products, b, b, upper),
                               momentum, projection.origin);
}

TEST(TwoBaryons, FactoriseIfTheyShareNoFlavour) {
  std::vector<reference::Propagator> quarks;
  for (unsigned seed = 1; seed <= 5; ++seed)
    quarks.push_back(reference::random_propagator(torus, seed));
  Numbers expected = one_baryon(quarks, {{2, {0, 1, 2}}, {1, {0, 2, 1}}, {-1, {1, 2, 0}}}, p);
  const Numbers second = one_baryon(quarks, {{1, {4, 3, 4}}}, {-p[0], -p[1], -p[2]});
  for (std::size_t t = 0; t < expected.size(); ++t) expected[t] *= second[t];

  const BaryonOperator lambda{{{2, {0, 1, 2}}, {1, {0, 2, 1}}, {-1, {1, 2, 0}}}};
  const BaryonOperator xi{{{1, {4, 3, 4}}}};
  std::vector<PairChannel> channels;
  for (int spins = 0; spins < 4; ++spins) {
    const PairState pair{{{1, spins / 2, 2 + spins % 2}}};
    channels.push_back({pair, pair});
  }
  const TwoBaryons pair(std::array{spin_state(lambda, 0), spin_state(lambda, 1), spin_state(xi, 0),
                                   spin_state(xi, 1)},
                        channels);
  for (const Lattice& lattice : all_splits(torus.extents)) {
    std::vector<PropagatorField> fields;
    fields.reserve(quarks.size());
    for (const auto& quark : quarks) fields.push_back(scattered<PropagatorField>(lattice, quark));
    const Numbers by_spin = pair.correlators(fields, projection);
    Numbers found(expected.size());
    for (std::size_t i = 0; i < by_spin.size(); ++i) found[i % found.size()] += by_spin[i];
    EXPECT_LT(relative_distance(found, expected), 1e-12) << describe(lattice);
  }
}

TEST(TwoBaryons, TwoProtonsAreIsospinPartnersOfTheSinglet) {
  const auto quark = scattered<PropagatorField>(all_splits(torus.extents).front(),
                                                reference::random_propagator(torus, 1));
  const std::vector quarks{quark, quark};
  Numbers singlet = TwoBaryons::proton_and_neutron().correlators(quarks, projection);
  singlet.resize(torus.extents[3]);

  const BaryonOperator proton{{{1, {0, 1, 0}}}};
  const PairState up_down{{{1, 0, 1}}};
  const PairState up_up{{{1, 0, 0}}};
  const std::array states{spin_state(proton, 0), spin_state(proton, 1)};
  const auto protons = [&](const PairState& sink, const PairState& source) {
    return TwoBaryons(states, std::array{PairChannel{sink, source}})
        .correlators(quarks, projection);
  };
  EXPECT_LT(relative_distance(protons({{{0.5, 0, 1}, {-0.5, 1, 0}}}, up_down), singlet), 1e-12);
  EXPECT_EQ(protons(up_up, up_up), Numbers(singlet.size()));  // by Pauli's principle
}

}  // namespace
}  // namespace modqcd::test

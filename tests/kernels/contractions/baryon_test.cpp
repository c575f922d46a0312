#include "kernels/contractions/baryon.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "support/reference_measurements.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using reference::gamma;
using reference::Propagator;
using reference::relative_distance;
using reference::SpinMatrix;
using Numbers = std::vector<reference::Complex>;

const reference::Torus torus{{3, 1, 2, 2}};
const Projection projection{{{0, 0, 0}, {1, 0, 1}}, {2, 0, 1, 1}};
const std::array both_parities{SpinProjector::parity(1), SpinProjector::parity(-1)};
const BaryonOperator nucleon{{{1, {0, 1, 0}}}};

SpinMatrix parity(double sign) {
  return (SpinMatrix::Identity() + sign * gamma(3)) / 2.0;
}

std::vector<Propagator> three_quarks() {
  return {reference::random_propagator(torus, 1), reference::random_propagator(torus, 2),
          reference::random_propagator(torus, 3)};
}

std::vector<PropagatorField> fields_of(const Lattice& lattice,
                                       const std::vector<Propagator>& quarks) {
  std::vector<PropagatorField> fields;
  for (const Propagator& quark : quarks)
    fields.push_back(scattered<PropagatorField>(lattice, quark));
  return fields;
}

void expect_densities(const std::vector<Propagator>& quarks, const BaryonTerms& terms,
                      const std::array<Numbers, baryon_channels>& densities) {
  Numbers expected;
  for (const Numbers& density : densities) {
    for (const Momentum& p : projection.momenta) {
      const Numbers one = reference::correlator(torus, density, p, projection.origin);
      expected.insert(expected.end(), one.begin(), one.end());
    }
  }
  for (const Lattice& lattice : all_splits(torus.extents)) {
    EXPECT_LT(relative_distance(baryon_correlators(fields_of(lattice, quarks), terms, projection),
                                expected),
              1e-12)
        << describe(lattice);
  }
}

std::vector<reference::ThreeQuarks> products_of(const BaryonOperator& baryon) {
  std::vector<reference::ThreeQuarks> products;
  for (const auto& product : baryon.products)
    products.push_back({product.weight, product.flavours});
  return products;
}

TEST(Baryon, TheNucleonMatchesItsTwoTracesInAnyGauge) {
  std::vector<Propagator> quarks = three_quarks();
  const std::array densities{reference::nucleon_density(quarks[0], quarks[1], parity(1)),
                             reference::nucleon_density(quarks[0], quarks[1], parity(-1))};
  expect_densities(quarks, baryon_terms(nucleon, both_parities), densities);
  const auto rotation = reference::random_rotation(torus, 4);
  for (Propagator& quark : quarks) quark = reference::rotated(rotation, 1, quark);
  expect_densities(quarks, baryon_terms(nucleon, both_parities), densities);
}

TEST(Baryon, TheNucleonMayBePolarised) {
  const std::vector<Propagator> quarks = three_quarks();
  const auto along = [&](int i, int j) {
    const SpinMatrix projector = reference::Complex(0, -1) * parity(1) * gamma(i) * gamma(j);
    return reference::nucleon_density(quarks[0], quarks[1], projector);
  };
  expect_densities(
      quarks, baryon_terms(nucleon, {SpinProjector::parity(1, 1), SpinProjector::parity(1, 2)}),
      {along(2, 0), along(0, 1)});
}

TEST(Baryon, ThreeFlavoursMatchWicksTheorem) {
  const std::vector<Propagator> quarks = three_quarks();
  const BaryonOperator lambda{{{2, {0, 1, 2}}, {1, {0, 2, 1}}, {-1, {1, 2, 0}}}};
  const SpinMatrix b = gamma(0) * gamma(2);
  expect_densities(quarks, baryon_terms(lambda, both_parities),
                   {reference::wick_density(quarks, products_of(lambda), b, b, parity(1)),
                    reference::wick_density(quarks, products_of(lambda), b, b, parity(-1))});
}

TEST(Baryon, SpinThreeHalvesMatchesWicksTheorem) {
  const std::vector<Propagator> quarks = three_quarks();
  const SpinMatrix c = gamma(0) * gamma(2) * reference::gamma5();
  for (const BaryonOperator& baryon : {BaryonOperator{{{1, {0, 0, 0}}}, true},
                                       BaryonOperator{{{2, {0, 1, 0}}, {1, {0, 0, 1}}}, true}}) {
    std::array densities{Numbers(torus.volume()), Numbers(torus.volume())};
    for (int n = 0; n < 2 * 9; ++n) {
      const int i = n % 3;
      const int j = n / 3 % 3;
      const SpinMatrix spin =
          (i == j ? 1.0 : 0.0) * SpinMatrix::Identity() - gamma(j) * gamma(i) / 3.0;
      const Numbers part = reference::wick_density(quarks, products_of(baryon), c * gamma(i),
                                                   c * gamma(j), parity(n < 9 ? 1 : -1) * spin);
      for (int site = 0; site < torus.volume(); ++site) densities[n / 9][site] += part[site];
    }
    expect_densities(quarks, baryon_terms(baryon, both_parities), densities);
  }
}

// The nucleon is quadratic in U and linear in D, so a central difference is exact.
TEST(Baryon, TheDerivativeMatchesADifference) {
  const std::vector<Propagator> quarks = three_quarks();
  const Propagator& change = quarks[2];
  const SpinMatrix projector = reference::Complex(0, -1) * parity(1) * gamma(1) * gamma(2);
  const BaryonTerms terms = baryon_terms(nucleon, {SpinProjector::parity(1, 0), {}});
  for (const int flavour : {0, 1}) {
    const auto changed_by = [&](double step) {
      std::vector<Propagator> moved = quarks;
      for (int i = 0; i < 16 * torus.volume(); ++i) {
        moved[flavour][i / 16][i / 4 % 4][i % 4] += step * change[i / 16][i / 4 % 4][i % 4];
      }
      return reference::nucleon_density(moved[0], moved[1], projector);
    };
    const Numbers after = changed_by(0.5);
    const Numbers before = changed_by(-0.5);
    const auto adjoint = gathered<Propagator>(baryon_derivative_adjoint(
        fields_of(all_splits(torus.extents).front(), quarks), terms, flavour, 1));
    Numbers found;
    Numbers expected;
    for (int site = 0; site < torus.volume(); ++site) {
      found.push_back(reference::dense(adjoint, site)
                          .adjoint()
                          .lazyProduct(reference::dense(change, site))
                          .trace());
      expected.push_back(torus.point(site)[3] == 1 ? after[site] - before[site] : 0);
    }
    EXPECT_LT(relative_distance(found, expected), 1e-13) << "flavour " << flavour;
  }
}

}  // namespace
}  // namespace modqcd::test

#include "kernels/gauge/link_smearing.hpp"
#include "kernels/gauge/quark_smearing.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/errors.hpp"
#include "comm/launch/own_program.hpp"
#include "kernels/gauge/gauge_fixing.hpp"
#include "kernels/gauge/gauge_observables.hpp"
#include "support/reference_smearing.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using reference::Fermion;
using reference::Links;
using Kind = LinkSmearing::Kind;

const reference::Torus torus{{4, 2, 6, 4}};

double largest_difference(const Links& a, const Links& b) {
  double largest = 0;
  for (int i = 0; i < 4 * torus.volume(); ++i) {
    const double difference = (a[i / 4][i % 4] - b[i / 4][i % 4]).norm();
    if (std::isnan(difference)) return difference;
    largest = std::max(largest, difference);
  }
  return largest;
}

Links smeared(const Lattice& lattice, const Links& links, const LinkSmearing& smearing) {
  return gathered<Links>(smeared_links(scattered<GaugeField>(lattice, links), smearing));
}

TEST(GaussianSmearing, MatchesTheReferenceOnAllSlicesOrOne) {
  const Links links = reference::random_links(torus, 1);
  const Fermion spread = reference::random_fermion(torus, 2);
  const Fermion point = reference::point_source(torus, {3, 1, 0, 2}, 1, 2);
  for (const Lattice& lattice : all_splits(torus.extents)) {
    const GaussianSmearing smear(scattered<GaugeField>(lattice, links), {1.5, 3});
    for (const Fermion* psi : {&spread, &point}) {
      const auto field = scattered<FermionField>(lattice, *psi);
      smear(field, psi == &point ? std::optional(2) : std::nullopt);
      EXPECT_LT(
          reference::relative_distance({gathered<Fermion>(field)},
                                       {reference::gaussian_smeared(torus, links, *psi, 1.5, 3)}),
          1e-14)
          << describe(lattice);
    }
  }
}

TEST(LinkSmearing, StoutMatchesTheReference) {
  const Links links = reference::random_links(torus, 3);
  for (const int directions : {3, 4}) {
    const double rho = directions == 3 ? 0.5 : 0.1;
    const Links expected = reference::stout_smeared(
        torus, reference::stout_smeared(torus, links, rho, directions), rho, directions);
    for (const Lattice& lattice : all_splits(torus.extents)) {
      EXPECT_LT(largest_difference(smeared(lattice, links, {Kind::stout, rho, 2, directions == 3}),
                                   expected),
                1e-13)
          << describe(lattice);
    }
  }
}

TEST(LinkSmearing, ApeGivesTheNearestSpecialUnitaryMatrix) {
  const Links links = reference::random_links(torus, 4, 0.2);
  const Lattice lattice = all_splits(torus.extents).back();
  const Links found = smeared(lattice, links, {Kind::ape, 2.5, 1});
  for (int site = 0; site < torus.volume(); ++site) {
    for (int i = 0; i < 3; ++i) {
      const reference::ColourMatrix target =
          2.5 * links[site][i] + reference::staples(torus, links, site, i, 3);
      const reference::ColourMatrix overlap = found[site][i] * target.adjoint();
      EXPECT_LT(reference::traceless_antihermitian(overlap).norm(), 1e-12);
      EXPECT_GT(overlap.trace().real(), (links[site][i] * target.adjoint()).trace().real());
    }
    EXPECT_TRUE(found[site][3] == links[site][3]);
  }
  EXPECT_LT(unitarity_deviation(scattered<GaugeField>(lattice, found)), 1e-13);
}

TEST(LinkSmearing, IsGaugeCovariant) {
  const Links links = reference::random_links(torus, 5, 0.2);
  const auto rotation = reference::random_rotation(torus, 6);
  const Lattice lattice = all_splits(torus.extents).front();
  for (const LinkSmearing& smearing :
       {LinkSmearing{Kind::ape, 2.5, 3}, {Kind::stout, 0.1, 3, false}}) {
    EXPECT_LT(
        largest_difference(smeared(lattice, reference::rotated(torus, rotation, links), smearing),
                           reference::rotated(torus, rotation, smeared(lattice, links, smearing))),
        1e-12);
  }
}

void check_fixing(GaugeCondition condition, int directions) {
  const Links links = reference::rotated(torus, reference::random_rotation(torus, 7),
                                         reference::random_links(torus, 8, 0.1));
  std::vector<Lattice> lattices = all_splits(torus.extents);
  while (lattices.size() > 4) lattices.pop_back();
  lattices.push_back({comm::this_rank_alone(), {torus.extents}});
  Links first;
  for (const Lattice& lattice : lattices) {
    const FixedGauge fixed = fix_gauge(scattered<GaugeField>(lattice, links),
                                       {.tolerance = 1e-12, .condition = condition});
    const Links found =
        reference::rotated(torus, gathered<reference::GaugeRotation>(fixed.rotation), links);
    EXPECT_LE(fixed.theta, 1e-12);
    EXPECT_NEAR(reference::gauge_theta(torus, found, directions), fixed.theta, 1e-17);
    if (first.empty()) first = found;
    EXPECT_LT(largest_difference(found, first), 1e-12) << describe(lattice);
  }
}

TEST(CoulombGauge, MeetsTheConditionInOneCopyOnEveryGrid) {
  check_fixing(GaugeCondition::coulomb, 3);
}

TEST(LandauGauge, MeetsTheConditionInOneCopyOnEveryGrid) {
  check_fixing(GaugeCondition::landau, 4);
}

TEST(CoulombGauge, FailsAtItsLimit) {
  const auto links =
      scattered<GaugeField>(all_splits(torus.extents).front(), reference::random_links(torus, 9));
  const GaugeFixingSettings few{.max_sweeps = 3};
  EXPECT_THAT([&] { fix_gauge(links, few); },
              testing::ThrowsMessage<SolveError>(testing::HasSubstr("limit of 3 sweeps")));
}

TEST(GaugeRotation, ActsOnFermionsAndIsUndone) {
  const Lattice lattice = all_splits(torus.extents).back();
  const auto whole = reference::random_rotation(torus, 10);
  const Fermion psi = reference::random_fermion(torus, 11);
  const auto rotation = scattered<GaugeRotation>(lattice, whole);
  const auto field = scattered<FermionField>(lattice, psi);
  rotate(field, rotation);
  EXPECT_LT(
      reference::relative_distance({gathered<Fermion>(field)}, {reference::rotated(whole, psi)}),
      1e-15);
  rotate_back(field, rotation);
  EXPECT_LT(reference::relative_distance({gathered<Fermion>(field)}, {psi}), 1e-14);
}

}  // namespace
}  // namespace modqcd::test

#include "kernels/gauge/gauge_observables.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "support/reference_measurements.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

const reference::Torus torus{{4, 2, 6, 5}};

TEST(GaugeObservables, MatchTheReference) {
  const reference::Links links = reference::random_links(torus, 1);
  for (const Lattice& lattice : all_splits(torus.extents)) {
    SCOPED_TRACE(describe(lattice));
    const auto field = scattered<GaugeField>(lattice, links);
    EXPECT_NEAR(plaquette(field), reference::plaquette(torus, links), 1e-14);
    EXPECT_NEAR(link_trace(field), reference::link_trace(links), 1e-14);
    EXPECT_LT(unitarity_deviation(field), 1e-13);
  }
}

TEST(GaugeObservables, APureGaugeHasPlaquetteOne) {
  const reference::Links unit = reference::random_links(torus, 1, 0.0);
  const auto links = reference::rotated(torus, reference::random_rotation(torus, 2), unit);
  const auto field = scattered<GaugeField>(all_splits(torus.extents).back(), links);
  EXPECT_NEAR(plaquette(field), 1, 1e-14);
  EXPECT_LT(link_trace(field), 0.1);
}

TEST(GaugeObservables, OneBadLinkShowsOnEveryRank) {
  const Lattice lattice = all_splits(torus.extents).front();
  for (const int site : {0, 101, torus.volume() - 1}) {
    reference::Links links = reference::random_links(torus, 3);
    links[site][2] *= std::sqrt(1.5);
    EXPECT_NEAR(unitarity_deviation(scattered<GaugeField>(lattice, links)), 0.5 * std::sqrt(3),
                1e-13);
    links[site][1](2, 0) = std::numeric_limits<double>::quiet_NaN();
    EXPECT_EQ(unitarity_deviation(scattered<GaugeField>(lattice, links)),
              std::numeric_limits<double>::infinity());
  }
}

}  // namespace
}  // namespace modqcd::test

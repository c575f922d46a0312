#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "hmc/gauge_action.hpp"
#include "hmc/markov_chain.hpp"
#include "kernels/gauge/gauge_observables.hpp"
#include "kernels/gauge/wilson_flow.hpp"
#include "support/reference_fields.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using namespace hmc;
using reference::Links;
using Momenta = std::vector<std::array<double, 2 * AlgebraField::site_components>>;

/// With an extent of 2, where a rectangle wraps round.
const reference::Torus torus{{4, 2, 6, 3}};

const Lattice& some_split() {
  static const Lattice lattice = all_splits(torus.extents).back();
  return lattice;
}

/// Re tr / 3 of a closed path. Step μ goes forwards, and step ~μ backwards.
double loop(const Links& links, int site, std::initializer_list<int> steps) {
  reference::ColourMatrix product = reference::ColourMatrix::Identity();
  for (const int step : steps) {
    if (step >= 0) {
      product = product * links[site][step];
      site = torus.neighbour(site, step, 1);
    } else {
      site = torus.neighbour(site, ~step, -1);
      product = product * links[site][~step].adjoint();
    }
  }
  return product.trace().real() / 3;
}

double plain_action(const Links& links, double beta, double c1) {
  double sum = 0;
  for (int site = 0; site < torus.volume(); ++site) {
    for (int mu = 0; mu < 4; ++mu) {
      for (int nu = 0; nu < 4; ++nu) {
        if (mu < nu) sum += (1 - 8 * c1) * (1 - loop(links, site, {mu, nu, ~mu, ~nu}));
        if (mu != nu) sum += c1 * (1 - loop(links, site, {mu, mu, nu, ~mu, ~mu, ~nu}));
      }
    }
  }
  return beta * sum;
}

double largest_difference(const Links& a, const Links& b) {
  double largest = 0;
  for (std::size_t site = 0; site < a.size(); ++site) {
    for (int mu = 0; mu < 4; ++mu) largest = std::max(largest, (a[site][mu] - b[site][mu]).norm());
  }
  return largest;
}

struct Theory {
  GaugeCouplings couplings;
  double c1;
};

class EachAction : public testing::TestWithParam<Theory> {
 protected:
  [[nodiscard]] PhaseSpacePoint start(const Lattice& lattice) const {
    PhaseSpacePoint point(lattice, actions);
    scatter(point.links, links);
    Noise{.trajectory = 1}.draw_momenta(point.momenta);
    return point;
  }

  [[nodiscard]] double delta_h(const Integrator& integrator) const {
    const PhaseSpacePoint point = start(some_split());
    const double before = hamiltonian(point, actions);
    integrate(point, actions, integrator);
    return hamiltonian(point, actions) - before;
  }

  const Actions actions = quenched(GetParam().couplings);
  Action& action = *actions.front();
  const Links links = reference::random_links(torus, 1);
};

INSTANTIATE_TEST_SUITE_P(Hmc, EachAction,
                         testing::Values(Theory{{GaugeActionKind::wilson, 6}, 0},
                                         Theory{{GaugeActionKind::symanzik, 4.2}, -1.0 / 12},
                                         Theory{{GaugeActionKind::iwasaki, 2.6}, -0.331}),
                         [](const auto& test) {
                           return std::string(gauge_action_names[test.index]);
                         });

TEST_P(EachAction, IsThePlainSumOverLoopsOnAnyGrid) {
  const double expected = plain_action(links, GetParam().couplings.beta, GetParam().c1);
  for (const Lattice& lattice : all_splits(torus.extents)) {
    EXPECT_NEAR(action.value(start(lattice).links) / expected, 1, 1e-13) << describe(lattice);
  }
}

// Along a random direction X, with 2 tr(X F) = |X|² + |F|² - |X + F|².
TEST_P(EachAction, ForceMatchesAFiniteDifferenceOnAnyGrid) {
  constexpr double h = 1e-5;
  for (const Lattice& lattice : all_splits(torus.extents)) {
    const PhaseSpacePoint point = start(lattice);
    move_links(point.links, point.momenta, h);
    const double after = action.value(point.links);
    move_links(point.links, point.momenta, -2 * h);
    const double slope = (after - action.value(point.links)) / (2 * h);
    scatter(point.links, links);

    const AlgebraField force(lattice);
    action.add_force(force, point.links, 1);
    const double squares = squared_norm(point.momenta) + squared_norm(force);
    action.add_force(point.momenta, point.links, 1);
    EXPECT_NEAR((squares - squared_norm(point.momenta)) / slope, 1, 1e-7) << describe(lattice);
  }
}

TEST_P(EachAction, TrajectoriesAreReversible) {
  for (const Scheme scheme : {Scheme::omelyan2, Scheme::omelyan4, Scheme::force_gradient}) {
    const PhaseSpacePoint point = start(some_split());
    const double before = hamiltonian(point, actions);
    integrate(point, actions, {scheme, 1, 8});
    EXPECT_GT(largest_difference(gathered<Links>(point.links), links), 1);

    auto momenta = gathered<Momenta>(point.momenta);
    for (auto& site : momenta) std::ranges::transform(site, site.begin(), std::negate{});
    scatter(point.momenta, momenta);
    integrate(point, actions, {scheme, 1, 8});
    EXPECT_LT(largest_difference(gathered<Links>(point.links), links), 1e-12);
    EXPECT_NEAR(hamiltonian(point, actions), before, 1e-10);
  }
}

TEST_P(EachAction, DeltaHScalesWithTheIntegratorsOrder) {
  for (const auto& [scheme, order] :
       {std::pair(Scheme::omelyan2, 2), {Scheme::omelyan4, 4}, {Scheme::force_gradient, 4}}) {
    const double ratio = delta_h({scheme, 0.5, 16}) / delta_h({scheme, 0.5, 32});
    EXPECT_NEAR(std::log2(ratio), order, 0.05);
  }
}

TEST(Noise, IsTheSameOnAnyGrid) {
  const Noise noise{7, 1, 3};
  std::optional<Momenta> first_momenta;
  std::optional<Links> first_links;
  for (const Lattice& lattice : all_splits(torus.extents)) {
    const PhaseSpacePoint point(lattice, {});
    noise.draw_momenta(point.momenta);
    noise.draw_links(point.links);
    if (!first_momenta) first_momenta = gathered<Momenta>(point.momenta);
    if (!first_links) first_links = gathered<Links>(point.links);
    EXPECT_TRUE(gathered<Momenta>(point.momenta) == *first_momenta) << describe(lattice);
    EXPECT_TRUE(gathered<Links>(point.links) == *first_links) << describe(lattice);
    EXPECT_LT(unitarity_deviation(point.links), 1e-13);
    EXPECT_NEAR(plaquette(point.links), 0, 0.03);
  }
}

TEST(Noise, MomentaHaveTheRightCovarianceAndNeverRepeat) {
  const AlgebraField field(some_split());
  std::vector<double> all;
  for (const Noise& noise : {Noise{1, 0, 1}, {2, 0, 1}, {1, 1, 1}, {1, 0, 2}, {1, 0, -1}}) {
    noise.draw_momenta(field);
    for (const auto& site : gathered<Momenta>(field))
      all.insert(all.end(), site.begin(), site.end());
  }
  const double links = static_cast<double>(all.size()) / 8;
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j <= i; ++j) {
      double sum = 0;
      for (std::size_t link = 0; link < all.size(); link += 8) sum += all[link + i] * all[link + j];
      // Six parts of the entries off the diagonal, and then two of the three that add up to zero.
      const double expected = j >= 6 ? (i == j ? 1.0 / 3 : -1.0 / 6) : (i == j ? 1.0 / 4 : 0);
      EXPECT_NEAR(sum / links, expected, 1.5 / std::sqrt(links)) << i << ", " << j;
    }
  }
  std::ranges::sort(all);
  EXPECT_EQ(std::ranges::adjacent_find(all), all.end());
}

struct Mean {
  double value;
  double error;
};

Mean binned_mean(const std::vector<double>& series) {
  constexpr int bins = 20;
  const auto size = std::ssize(series) / bins;
  double sum = 0;
  double squares = 0;
  for (int bin = 0; bin < bins; ++bin) {
    const auto first = series.begin() + bin * size;
    const double mean = std::reduce(first, first + size) / static_cast<double>(size);
    sum += mean / bins;
    squares += mean * mean / bins;
  }
  return {sum, std::sqrt((squares - sum * sum) / (bins - 1))};
}

// The step is so coarse that the plaquette is right only if the Metropolis step is. At strong
// coupling it is that of a single SU(3) integral, up to terms of order 4 u⁵ = 3e-5.
TEST(MarkovChain, SamplesTheExactDistributionWithACoarseStep) {
  constexpr double beta = 1.5;
  constexpr double single_integral = 0.093442;
  const GaugeField links(all_splits({4, 4, 4, 4}).front());
  Noise{}.draw_links(links);
  MarkovChain chain(links, quenched({GaugeActionKind::wilson, beta}), {Scheme::omelyan2, 1.5, 2});
  for (int i = 1; i <= 10; ++i) chain.advance_unchecked({.trajectory = -i});

  std::vector<double> weights;
  std::vector<double> plaquettes;
  std::vector<double> rejections;
  for (int i = 1; i <= 1000; ++i) {
    const TrajectoryRecord record = chain.advance({.trajectory = i});
    if (!record.is_accepted && i > 1) {
      EXPECT_EQ(record.plaquette, plaquettes.back());
    }
    weights.push_back(std::exp(-record.delta_h));
    plaquettes.push_back(record.plaquette);
    rejections.push_back(record.is_accepted ? 0 : 1);
  }
  EXPECT_GT(binned_mean(rejections).value, 0.15);
  const Mean weight = binned_mean(weights);
  EXPECT_NEAR(weight.value, 1, 3 * weight.error);
  EXPECT_LT(weight.error, 0.05);
  const Mean mean = binned_mean(plaquettes);
  EXPECT_NEAR(mean.value, single_integral, 3 * mean.error);
  EXPECT_LT(mean.error, 5e-4);
}

TEST(WilsonFlow, IsGaugeInvariantOnAnyGrid) {
  const Links links = reference::random_links(torus, 2, 0.6);
  const auto flowed = [](const Lattice& lattice, const Links& start) {
    WilsonFlow flow(scattered<GaugeField>(lattice, start));
    flow.advance(0.05);
    return clover_observables(flow.links());
  };
  const CloverObservables expected = flowed(some_split(), links);
  EXPECT_GT(std::abs(expected.charge), 1e-3);
  const Links rotated = reference::rotated(torus, reference::random_rotation(torus, 3), links);
  for (const Lattice& lattice : all_splits(torus.extents)) {
    const CloverObservables found = flowed(lattice, rotated);
    EXPECT_NEAR(found.energy, expected.energy, 1e-12) << describe(lattice);
    EXPECT_NEAR(found.charge, expected.charge, 1e-12) << describe(lattice);
  }
}

}  // namespace
}  // namespace modqcd::test

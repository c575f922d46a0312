#include "hmc/sea/tuner.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace modqcd::test {
namespace {

using namespace hmc;

constexpr Coordinate lattice{8, 8, 8, 8};
constexpr int trajectories = 50;

Sea light_pair() {
  return {.quarks = {{"light", QuarkAction::moebius(0.01, 1.8, 8, 1, 0), 2}},
          .tunes_steps = true,
          .gauge_steps = 60};
}

/// ΔH is Gaussian with the mean that equilibrium demands, and blows up below 5 steps.
struct ModelChain {
  static double width(int steps) { return steps < 5 ? 100 : std::pow(7.0 / steps, 4); }
  static double acceptance(int steps) { return std::erfc(width(steps) / std::sqrt(8.0)); }

  TrajectoryRecord run(const Dynamics& dynamics) {
    const double sigma = width(dynamics.integrator.steps);
    TrajectoryRecord record{.delta_h = std::normal_distribution(sigma * sigma / 2, sigma)(random),
                            .terms = {{}}};
    for (const Ratio& ratio : dynamics.ratios) {
      record.terms.push_back({.largest_force = std::log(ratio.heavy_mass / ratio.mass)});
    }
    return record;
  }

  std::mt19937 random;
};

Dynamics with_steps(const Sea& sea, int steps) {
  return dynamics_of(sea, {Scheme::force_gradient, 1, steps, {1}});
}

TEST(Tuner, FindsAGoodStepFromEitherSide) {
  const Sea sea = light_pair();
  for (const int first_steps : {2, 8, 20}) {
    for (unsigned seed = 0; seed < 100; ++seed) {
      ModelChain chain{std::mt19937(seed)};
      Tuner tuner(sea, with_steps(sea, first_steps), lattice, trajectories);
      for (int n = 1; n <= trajectories; ++n) tuner.observe(n, chain.run(tuner.dynamics()));
      const Integrator& tuned = tuner.dynamics().integrator;
      ASSERT_GT(ModelChain::acceptance(tuned.steps), 0.7) << first_steps << ", " << seed;
      ASSERT_LE(tuned.steps, 13) << first_steps << ", " << seed;
      ASSERT_GE(2 * tuned.steps * tuned.substeps.back(), 60);
    }
  }
}

TEST(Tuner, EvensOutTheForcesButKeepsWhatIsGiven) {
  Sea sea = light_pair();
  sea.tunes_steps = false;
  sea.quarks.push_back({"other", sea.quarks[0].action, 2, {}, {{0.9}}});
  const Dynamics first = with_steps(sea, 9);
  Tuner tuner(sea, first, lattice, trajectories);
  ModelChain chain;
  for (int n = 1; n <= trajectories; ++n) tuner.observe(n, chain.run(tuner.dynamics()));

  const std::vector<Ratio>& ratios = tuner.dynamics().ratios;
  ASSERT_EQ(ratios.size(), 6);
  EXPECT_EQ(ratios[0].mass, 0.01);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(ratios[i].heavy_mass, ratios[i + 1].mass);
    EXPECT_LT(ratios[i].heavy_mass, first.ratios[i].heavy_mass);
    EXPECT_GT(ratios[i].heavy_mass, 0.01 * std::pow(100, (i + 1) / 4.0));  // the model's balance
  }
  EXPECT_EQ(ratios[3].heavy_mass, 1);
  EXPECT_EQ(ratios[4], first.ratios[4]);
  EXPECT_EQ(tuner.dynamics().integrator, first.integrator);
}

TEST(Tuner, GoesOnFromItsStateAtAnyTime) {
  const Sea sea = light_pair();
  Tuner whole(sea, with_steps(sea, 3), lattice, trajectories);
  ModelChain chain;
  for (int n = 1; n <= trajectories; ++n) {
    Tuner resumed(sea, with_steps(sea, 3), lattice, trajectories);
    ASSERT_TRUE(resumed.restore(whole.state()));
    const TrajectoryRecord record = chain.run(whole.dynamics());
    whole.observe(n, record);
    resumed.observe(n, record);
    ASSERT_EQ(resumed.state(), whole.state());
  }
  EXPECT_FALSE(whole.restore({}));
}

}  // namespace
}  // namespace modqcd::test

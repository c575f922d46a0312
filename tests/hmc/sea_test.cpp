#include <gtest/gtest.h>

#include <cmath>
#include <optional>

#include "base/errors.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "hmc/markov_chain.hpp"
#include "hmc/sea/balanced_walls.hpp"
#include "hmc/sea/inverse_root.hpp"
#include "hmc/sea/sea_actions.hpp"
#include "hmc/sea/sea_operator.hpp"
#include "kernels/forces/link_norms.hpp"
#include "solvers/conjugate_gradient.hpp"
#include "support/reference_fields.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using namespace hmc;

const reference::Torus torus{{4, 2, 2, 4}};
const GaugeCouplings couplings{GaugeActionKind::wilson, 5.5};
const Noise noise{.seed = 3, .trajectory = 1};

std::vector<Lattice> even_splits() {
  std::vector<Lattice> splits = all_splits(torus.extents);
  std::erase_if(splits, [](const Lattice& lattice) { return !lattice.decomposition.is_even(); });
  return splits;
}

PhaseSpacePoint start(const Lattice& lattice, const Actions& actions) {
  PhaseSpacePoint point(lattice, actions);
  scatter(point.links, reference::random_links(torus, 1, 0.3));
  noise.draw_momenta(point.momenta);
  return point;
}

/// With a twist, so that every boundary phase matters.
QuarkAction from_omega(const std::vector<std::complex<double>>& omega) {
  QuarkAction action{0.1, 1.4, {}, {}};
  for (const std::complex<double> w : omega) {
    action.b.push_back((0.5 / w).real() + 0.5);
    action.c.push_back((0.5 / w).real() - 0.5);
    if (omega.back().imag() != 0) action.imaginary_parts.push_back((0.5 / w).imag());
  }
  action.boundary = {std::polar(1.0, 0.4), -1.0, std::polar(1.0, -1.1), std::polar(1.0, 2.5)};
  return action;
}

struct Term {
  std::string name;
  QuarkAction action;
  int flavours;
  double heavy_mass;
};

class EachTerm : public testing::TestWithParam<Term> {
 protected:
  [[nodiscard]] Actions actions_on(const Lattice& lattice) const {
    const Term& term = GetParam();
    const Sea sea{{{"quark", term.action, term.flavours}}, 1e-12, 1e-12};
    return actions_of(couplings, sea, {{0, term.flavours, term.action.mass, term.heavy_mass}},
                      lattice);
  }
};

const QuarkAction moebius = QuarkAction::moebius(0.1, 1.8, 4, 1.5, 0.5);
const QuarkAction shamir = QuarkAction::moebius(0.05, 1.6, 6, 1, 0);

INSTANTIATE_TEST_SUITE_P(
    Sea, EachTerm,
    testing::Values(
        Term{"MoebiusPair", moebius, 2, 1}, Term{"ShamirPair", shamir, 2, 0.4},
        Term{"ComplexPair", from_omega({1.2, 0.8, {0.5, 0.2}, {0.5, -0.2}}), 2, 1},
        Term{"MoebiusSingle", moebius, 1, 1}, Term{"ShamirSingle", shamir, 1, 0.4},
        Term{"UnevenSingle", from_omega({1.2, 0.9, 0.5, 0.7}), 1, 0.8},
        Term{"SymmetricSingle", {0.2, 1.5, {1.5, 1.2, 1.2, 1.5}, {0.4, 0.3, 0.3, 0.4}}, 1, 1},
        Term{"HeavierThanOneSingle", QuarkAction::moebius(1.5, 1.8, 2, 1.5, 0.5), 1, 1}),
    [](const auto& test) { return test.param.name; });

TEST_P(EachTerm, TheHeatBathGivesTheNormOfTheSameNoiseOnAnyGrid) {
  const int per_site = GetParam().flavours == 2 ? 6 * GetParam().action.ls() : 12;
  const double numbers = per_site * torus.volume();
  std::optional<double> first_moved;
  for (const Lattice& lattice : even_splits()) {
    const Actions actions = actions_on(lattice);
    const PhaseSpacePoint point = start(lattice, actions);
    const double drawn = actions[1]->refresh(point.links, noise);
    EXPECT_NEAR(drawn, numbers, 3 * std::sqrt(numbers));
    EXPECT_NEAR(actions[1]->value(point.links) / drawn, 1, 1e-11) << describe(lattice);

    move_links(point.links, point.momenta, 0.1);
    const double moved = actions[1]->value(point.links);
    EXPECT_NEAR(moved / first_moved.value_or(moved), 1, 1e-11) << describe(lattice);
    first_moved = moved;
  }
}

// Along a random direction X, with 2 tr(X F) = |X|² + |F|² - |X + F|².
TEST_P(EachTerm, ForceMatchesAFiniteDifferenceOnAnyGrid) {
  constexpr double h = 1e-3;
  for (const Lattice& lattice : even_splits()) {
    const Actions actions = actions_on(lattice);
    Action& term = *actions[1];
    const PhaseSpacePoint point = start(lattice, actions);
    term.refresh(point.links, noise);
    const auto value_at = [&](double distance) {
      const PhaseSpacePoint moved = start(lattice, actions);
      move_links(moved.links, moved.momenta, distance);
      return term.value(moved.links);
    };
    const double slope =
        (8 * (value_at(h) - value_at(-h)) - (value_at(2 * h) - value_at(-2 * h))) / (12 * h);

    const AlgebraField force(lattice);
    term.add_force(force, point.links, 1);
    const double squares = squared_norm(point.momenta) + squared_norm(force);
    spend_force(point.momenta, force, 1);
    EXPECT_NEAR((squares - squared_norm(point.momenta)) / slope, 1, 1e-6) << describe(lattice);
  }
}

/// 2+1 flavours on three levels.
class SeaTrajectory : public testing::TestWithParam<Scheme> {
 protected:
  [[nodiscard]] Dynamics dynamics(double length, int steps) const {
    return dynamics_of(sea, {GetParam(), length, steps, {1, 1}});
  }

  [[nodiscard]] double delta_h(const Dynamics& dynamics) const {
    const Actions actions = actions_of(couplings, sea, dynamics.ratios, lattice);
    const PhaseSpacePoint point = start(lattice, actions);
    for (const auto& action : actions) action->refresh(point.links, noise);
    const double before = hamiltonian(point, actions);
    integrate(point, actions, dynamics.integrator);
    return hamiltonian(point, actions) - before;
  }

  const Lattice lattice = even_splits().back();
  Sea sea{{{"light", QuarkAction::moebius(0.2, 1.8, 2, 1.5, 0.5), 2, {}, {{0.5}}, {0, 1}},
           {"strange", QuarkAction::moebius(0.4, 1.8, 2, 1.5, 0.5), 1}},
          1e-13,
          1e-14};
};

INSTANTIATE_TEST_SUITE_P(Sea, SeaTrajectory,
                         testing::Values(Scheme::omelyan2, Scheme::omelyan4,
                                         Scheme::force_gradient),
                         [](const auto& test) { return std::string(scheme_names[test.index]); });

TEST_P(SeaTrajectory, IsReversibleAndTheCheckChangesNothing) {
  const Dynamics nested = dynamics(0.5, 2);
  const auto advance = [&](bool is_checked) {
    Actions actions = actions_of(couplings, sea, nested.ratios, lattice);
    const GaugeField links = start(lattice, actions).links;
    return MarkovChain(links, std::move(actions), nested.integrator).advance(noise, is_checked);
  };
  const TrajectoryRecord checked = advance(true);
  ASSERT_TRUE(checked.reversal);
  EXPECT_LT(checked.reversal->links, 1e-10);
  EXPECT_LT(checked.reversal->delta_h, 1e-8);
  const TrajectoryRecord plain = advance(false);
  EXPECT_TRUE(plain.is_accepted);
  EXPECT_EQ(checked.plaquette, plain.plaquette);
  EXPECT_EQ(checked.terms[1].iterations, plain.terms[1].iterations);
}

TEST_P(SeaTrajectory, DeltaHScalesWithTheIntegratorsOrder) {
  const double ratio = delta_h(dynamics(0.12, 4)) / delta_h(dynamics(0.12, 8));
  EXPECT_NEAR(std::log2(ratio), order_of(GetParam()), 0.1);
}

TEST(SeaChain, HeedsAnInterruptInItsHeatBathAndKeepsItsLinks) {
  const Lattice lattice = even_splits().back();
  const Sea sea{{{"quark", shamir, 1}}};
  int calls = 0;
  Actions actions = actions_of(couplings, sea, {{0, 1, shamir.mass, 1}}, lattice, [&] {
    if (++calls == 2) throw StoppedEarly("stopped");
  });
  const Action& term = *actions[1];
  const GaugeField links = start(lattice, actions).links;
  MarkovChain chain(links, std::move(actions), {});
  EXPECT_THROW(chain.advance(noise), StoppedEarly);
  EXPECT_LE(term.iterations(), 20);
  EXPECT_EQ(largest_difference(chain.links(), links), 0);
}

TEST(BalancedWalls, SaveIterationsWhicheverWallIsLighter) {
  const Lattice lattice = even_splits().back();
  SeaOperator sea(lattice, shamir);
  sea.set_links(start(lattice, {}).links);
  const FermionBlock source = sea.zeros();
  noise.draw_fermion(sea.scratch, 1, 0);
  add_to_slices({0, 0, shamir.ls() - 1}, sea.scratch, source);
  const auto iterations_with = [&](const DomainWallOperator::Masses& masses) {
    sea.d.set_masses(masses);
    return solve_normal_equations(sea.d.reduced(), source, sea.zeros(), {},
                                  SolverPrecision::half)[0];
  };
  for (const std::array walls : {std::array{0.04, 1.0}, std::array{1.0, 0.04}}) {
    EXPECT_LT(iterations_with(BalancedWalls(shamir, walls).masses()),
              0.9 * iterations_with({shamir, walls}));
  }
}

TEST(InverseRoot, MeetsItsToleranceEverywhereWithFewPoles) {
  for (const double high : {1.2, 25.0, 2e3, 1e6}) {
    for (const double tolerance : {1e-4, 1e-12}) {
      const std::vector<Pole> poles = inverse_root(0.9, high, tolerance);
      // Zolotarev's error is about 4 exp(-2 π² n / ln(16 high / low)).
      EXPECT_LT(poles.size(), 1 + std::log(4 / tolerance) * std::log(16 * high / 0.9) / 19.7);
      for (double x = 0.9; x <= high; x *= 1.01) {
        double sum = 0;
        for (const Pole& pole : poles) sum += pole.weight / (x + pole.shift);
        ASSERT_NEAR(sum * std::sqrt(x), 1, tolerance) << x << " of " << high;
      }
    }
  }
}

}  // namespace
}  // namespace modqcd::test

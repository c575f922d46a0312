// The scheduler on jobs that make their own configurations.
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

#include "schedule/role_table.hpp"
#include "schedule/simulation.hpp"
#include "schedule/sketch.hpp"

namespace modqcd::test {
namespace {

constexpr int chain_step = 0;

Plan generating_plan(int sources, Role role = Role::hmc) {
  Sketch sketch(sources);
  sketch.graph = {};
  sketch.add("chain",
             {.role = role,
              .outputs = {Sketch::field()},
              .shares_outputs = true,
              .runs_in_sequence = true},
             no_inputs);
  sketch.add("links",
             {.role = Role::io,
              .outputs = {Sketch::field()},
              .shares_outputs = true,
              .is_measurement = true},
             Sketch::each({"chain"}));
  sketch.add("flow", {.role = Role::io, .is_measurement = true}, Sketch::each({"links"}));
  sketch.add_field("quark", Role::solve, {"links"});
  sketch.add_measurement("pion", Role::contract, {"quark"});
  return make_plan(sketch.graph);
}

TEST(Chains, EachRunsInOrderInOneGroupWhateverIsStored) {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    const Plan plan =
        generating_plan(below(3), std::array{Role::hmc, Role::contract, Role::io}[seed % 3]);
    std::vector<Roles> groups(1 + below(5));
    for (Roles& roles : groups) roles[all_roles[below(all_roles.size())]] = true;
    for (const Role role : all_roles) groups[below(static_cast<int>(groups.size()))][role] = true;

    Simulation simulation{plan, groups};
    simulation.chains = 1 + below(4);
    simulation.configurations = simulation.chains * (1 + below(6));
    simulation.selection = [&](int configuration) {
      std::vector steps(plan.steps.size(), true);
      steps[chain_step] = std::mt19937(seed + configuration)() % 3 != 0;
      return steps;
    };
    std::map<int, Order> latest;  // by chain
    simulation.duration = [&](const Order& order) {
      if (order.action == Order::Action::run && order.item.number == chain_step) {
        const auto [entry, is_first] =
            latest.try_emplace(order.item.configuration % simulation.chains, order);
        EXPECT_EQ(order.group, entry->second.group) << "seed " << seed;
        EXPECT_TRUE(is_first || order.item > entry->second.item) << "seed " << seed;
        entry->second = order;
      }
      return std::pow(3.0, below(6));
    };
    ASSERT_EQ(std::ssize(simulation.run().published), simulation.configurations) << "seed " << seed;
  }
}

TEST(Chains, NeverWaitForAnIoGroupThatKeepsUp) {
  constexpr double segment = 100;
  constexpr double transfer = 0.1;
  constexpr int each = 50;
  const Plan plan = generating_plan(0);
  for (const std::vector<int>& colours : {std::vector{0, 1}, {0, 1, 2, 3, 4, 5, 6, 7, 8}}) {
    Simulation simulation{plan, assign_roles({}, colours, /*runs_chains=*/true)};
    simulation.chains = static_cast<int>(colours.size()) - 1;
    simulation.configurations = each * simulation.chains;
    simulation.duration = [&](const Order& order) {
      if (order.action != Order::Action::run) return transfer;
      return order.item.number == chain_step ? segment : 0.45 * segment / simulation.chains;
    };
    // The last configurations are stored and measured after the chains have ended.
    EXPECT_LT(simulation.run().elapsed, each * (segment + transfer) + 2 * segment);
  }
}

TEST(Chains, ASlowIoGroupHoldsThemUpRatherThanFillTheMemory) {
  const Plan plan = generating_plan(0);
  const auto most_objects = [&](int configurations) {
    Simulation simulation{plan, assign_roles({}, {0, 1}, /*runs_chains=*/true), configurations};
    simulation.duration = [](const Order& order) { return order.group == 0 ? 100.0 : 1.0; };
    return simulation.run().most_objects;
  };
  EXPECT_EQ(most_objects(200), most_objects(10));
}

}  // namespace
}  // namespace modqcd::test

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <optional>
#include <random>
#include <set>

#include "schedule/role_table.hpp"
#include "schedule/simulation.hpp"
#include "schedule/sketch.hpp"

namespace modqcd::test {
namespace {

int pick(std::mt19937& random, int lowest, int highest) {
  return std::uniform_int_distribution(lowest, highest)(random);
}

/// Groups with any mixture of roles.
std::vector<Roles> random_groups(std::mt19937& random) {
  std::vector<Roles> groups(pick(random, 1, 6));
  const auto any_group = [&]() -> Roles& {
    return groups[pick(random, 0, int(groups.size()) - 1)];
  };
  for (Roles& roles : groups) roles[all_roles[pick(random, 0, int(all_roles.size()) - 1)]] = true;
  for (const Role role : all_roles) any_group()[role] = true;
  return groups;
}

/// Fields made from one another in any roles, which takes in sequential solves, starting guesses
/// from another group, stored and loaded propagators, shared modes, and contractions between
/// sources, of which the larger ones are cut into stages.
Sketch random_sketch(std::mt19937& random) {
  const bool is_large = pick(random, 0, 2) == 0;
  Sketch sketch(is_large ? pick(random, 6, 14) : pick(random, 1, 5));
  const auto any_role = [&] { return all_roles[pick(random, 0, int(all_roles.size()) - 1)]; };
  if (pick(random, 0, 1) == 0) {
    sketch.add_stored_modes(any_role());
  } else {
    sketch.add("modes", {.role = any_role(), .outputs = {Sketch::field()}, .shares_outputs = true},
               Sketch::each({"links"}));
  }
  std::vector<std::string> made{"links", "modes", "source"};
  const auto some_inputs = [&] {
    std::vector<std::string> inputs(pick(random, 1, 3));
    for (std::string& input : inputs) input = made[pick(random, 0, int(made.size()) - 1)];
    return inputs;
  };
  for (int i = pick(random, 1, 3); i > 0; --i)
    sketch.add_solve(made.emplace_back("quark" + std::to_string(i)));
  for (int i = pick(random, 0, 4); i > 0; --i) {
    const auto inputs = some_inputs();
    sketch.add_field(made.emplace_back("field" + std::to_string(i)), any_role(), inputs);
  }
  for (int i = pick(random, 1, 5); i > 0; --i) {
    sketch.add_measurement("measure" + std::to_string(i), any_role(), some_inputs());
  }
  const int n = sketch.sources;
  for (int i = is_large ? pick(random, 1, 2) : 0; i > 0; --i) {
    const std::string name = "joined" + std::to_string(i);
    const Role role = pick(random, 0, 1) == 0 ? Role::contract : any_role();
    const auto any_field = [&] { return made[pick(random, 3, int(made.size()) - 1)]; };
    const auto inputs = [=, first = any_field(), second = any_field(),
                         distance = pick(random, 1, n),
                         is_sum = pick(random, 0, 3) == 0](int index) {
      std::vector<ObjectName> names{{first, index}, {second, (index + distance) % n}};
      if (is_sum && index > 0) names.back() = {name, index - 1};
      return names;
    };
    sketch.add(made.emplace_back(name),
               {.role = role, .steps = n, .outputs = {Sketch::field()}, .is_measurement = true},
               inputs);
  }
  if (pick(random, 0, 3) == 0) {
    sketch.add("pairs", {.role = Role::contract, .steps = n * n, .is_measurement = true},
               [n, last = made.back()](int index) {
                 return std::vector<ObjectName>{{"quark1", index / n}, {last, index % n}};
               });
  }
  return sketch;
}

/// What a resumed job might have left: some steps, and all that they read.
std::vector<bool> random_selection(const Plan& plan, unsigned seed) {
  std::mt19937 random(seed);
  const int one_in = pick(random, 1, 20);
  std::vector<bool> selected(plan.steps.size());
  for (std::size_t step = selected.size(); step-- > 0;) {
    if (!selected[step] && pick(random, 1, one_in) != 1) continue;
    selected[step] = true;
    for (const int input : plan.steps[step].inputs) selected[plan.objects[input].producer] = true;
  }
  return selected;
}

/// A solve takes 100 in a group of speed 1, a contraction 5, and all else 0.1.
auto typical_durations(const Sketch& sketch, const Plan& plan,
                       const std::vector<double>& speeds = {}) {
  return [&sketch, &plan, speeds](const Order& order) {
    if (order.action != Order::Action::run) return 0.1;
    const Plan::Step& step = plan.steps[order.item.number];
    const std::string& name = sketch.graph[step.task].name;
    const double work = name == "light" || name == "strange" ? 100
                        : step.role == Role::contract        ? 5
                                                             : 0.1;
    return speeds.empty() ? work : work / speeds[order.group];
  };
}

/// Plays a random job with the least room allowed, and notes what the seed has covered.
struct RandomTrials {
  int with_stages = 0;
  int with_pauses = 0;
  int with_unpacking = 0;
  int with_discarding = 0;
  int with_contracting_solvers = 0;
  int with_preparing_contractors = 0;

  void play(unsigned seed, Placement placement) {
    std::mt19937 random(seed);
    Sketch sketch = random_sketch(random);
    const Job job = job_of(std::move(sketch), pick(random, 1, 4));
    const Plan& plan = job.plan;
    Simulation simulation{plan, random_groups(random), int(job.ensemble.configurations.size())};
    simulation.limits = {pick(random, 1, 2), 2, pick(random, 0, 2)};
    // Durations at random make every estimate wrong.
    simulation.duration = [&](const Order&) { return std::pow(3.0, pick(random, 0, 6)); };
    simulation.heeds_pause = [&] { return pick(random, 0, 3) != 0; };
    if (seed % 2 == 0) {
      simulation.selection = [&](int configuration) {
        return random_selection(plan, seed + configuration);
      };
    }
    std::set<int> spoilt;
    simulation.fails = [&](Item step) {
      if (seed % 3 != 0 || pick(random, 0, 40) != 0) return false;
      spoilt.insert(step.configuration);
      return true;
    };
    std::optional<CostModel> costs;
    if (placement == Placement::by_cost) {
      std::vector<Hardware> hardware;
      for (int group = 0; group < std::ssize(simulation.groups); ++group) {
        hardware.push_back({pick(random, 0, 1) == 0, pick(random, 1, 4)});
        if (pick(random, 0, 3) != 0) simulation.limits.guest_hosts.insert(group);
        if (pick(random, 0, 5) != 0) simulation.limits.with_room_ahead.insert(group);
      }
      simulation.costs = &costs.emplace(job, hardware);
    }

    Simulation::Outcome outcome;
    ASSERT_NO_THROW(outcome = simulation.run());
    std::vector<int> expected(simulation.configurations);
    std::iota(expected.begin(), expected.end(), 0);
    std::erase_if(expected, [&](int configuration) { return spoilt.contains(configuration); });
    ASSERT_EQ(outcome.published, expected);

    Roles of_guests;
    for (const auto& [step, group] : outcome.groups_of_steps) {
      const Role role = plan.steps[step.number].role;
      if (!simulation.groups[group][role]) of_guests[role] = true;
    }
    if (of_guests[Role::contract]) ++with_contracting_solvers;
    if (of_guests[Role::solve]) ++with_preparing_contractors;
    if (std::ranges::any_of(plan.bundles, &Plan::Bundle::is_stage)) ++with_stages;
    if (outcome.pauses > 0) ++with_pauses;
    if (outcome.unpacked > 0) ++with_unpacking;
    if (outcome.discarded > 0) ++with_discarding;
    const std::size_t inputs = inputs_of_solves(plan).size();
    for (std::size_t group = 0; group < simulation.groups.size(); ++group) {
      ASSERT_LE(outcome.most_packed[group], simulation.groups[group][Role::solve]
                                                ? inputs + 1
                                                : SendingAhead::configurations_at_once * inputs);
    }
  }

  void play_all(unsigned seeds, Placement placement) {
    // --gtest_random_seed=N plays other jobs.
    const unsigned first = seeds * static_cast<unsigned>(testing::GTEST_FLAG(random_seed));
    for (unsigned seed = first; seed < first + seeds; ++seed) {
      ASSERT_NO_FATAL_FAILURE(play(seed, placement)) << "seed " << seed;
    }
  }
};

TEST(Scheduler, FinishesAnyJobOnAnyGroupsWithTheLeastRoom) {
  RandomTrials trials;
  trials.play_all(5000, Placement::by_role);
  EXPECT_GT(trials.with_stages, 500);
}

TEST(Scheduler, FinishesAnyJobWhateverTheCostsSay) {
  RandomTrials trials;
  trials.play_all(3000, Placement::by_cost);
  EXPECT_GT(trials.with_stages, 300);
  EXPECT_GT(trials.with_pauses, 20);
  EXPECT_GT(trials.with_unpacking, 200);
  EXPECT_GT(trials.with_discarding, 20);
  EXPECT_GT(trials.with_contracting_solvers, 100);
  EXPECT_GT(trials.with_preparing_contractors, 0);
}

TEST(Scheduler, GroupsWhoseSolvesArePausedStillTakeMeetings) {
  Sketch sketch(4);
  sketch.add_solve("light");
  for (const std::string name : {"first", "second", "third", "fourth"}) {
    sketch.add_field(name, Role::solve, {"links", "light"});
    sketch.add_measurement(name + " current", Role::contract, {name});
  }
  const Plan plan = make_plan(sketch.graph);
  const Roles everything = assign_roles({}, {0}).front();
  Simulation simulation{plan, {everything, everything}, 2};
  simulation.duration = [&](const Order& order) {
    const bool is_run = order.action == Order::Action::run;
    return is_run && plan.steps[order.item.number].role == Role::solve ? 100.0 : 1.0;
  };
  EXPECT_EQ(simulation.run().published, (std::vector{0, 1}));
}

TEST(Scheduler, KeepsSolverGroupsBusy) {
  for (const int sources : {1, 7}) {
    const Sketch sketch = spectrum(sources);
    const Plan plan = make_plan(sketch.graph);
    Simulation simulation{plan, dedicated_groups(1, 1, 8), 560 / sources};
    simulation.duration = typical_durations(sketch, plan);
    const auto outcome = simulation.run();
    for (int solver = 2; solver < 10; ++solver) {
      EXPECT_GT(outcome.solving[solver] / outcome.elapsed, 0.98) << sources << " sources";
    }
  }
}

TEST(Scheduler, ASlowSolverCostsAtMostOneOfItsSolves) {
  const Sketch sketch = spectrum(7);
  const Plan plan = make_plan(sketch.graph);
  Simulation simulation{plan, dedicated_groups(1, 2, 3), 10};
  simulation.duration = typical_durations(sketch, plan, {1, 1, 1, 0.1, 1, 2});
  const double ideal = 140 * 100 / (0.1 + 1 + 2);
  EXPECT_LT(simulation.run().elapsed, ideal + 100 / 0.1);
}

TEST(Scheduler, MemoryDoesNotGrowWithTheJob) {
  const auto most_objects = [](int sources, int configurations) {
    const Sketch sketch = spectrum(sources);
    const Plan plan = make_plan(sketch.graph);
    Simulation simulation{plan, dedicated_groups(1, 1, 3), configurations};
    // Contractions cannot keep up.
    simulation.duration = typical_durations(sketch, plan, {1, 0.01, 1, 1, 1});
    return simulation.run().most_objects;
  };
  // Links for two configurations; four meetings of two; links, a source and two propagators.
  EXPECT_THAT(most_objects(40, 50), testing::Pointwise(testing::Le(), {2U, 8U, 4U, 4U, 4U}));
}

TEST(Scheduler, OneGroupContractsBeforeItSolvesMore) {
  const Plan plan = make_plan(spectrum(20).graph);
  const Simulation simulation{plan, assign_roles({}, {0}), 5};
  // Two gauge fields, a source and two propagators.
  EXPECT_LE(simulation.run().most_objects[0], 5U);
}

}  // namespace
}  // namespace modqcd::test

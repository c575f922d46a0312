#include <gmock/gmock.h>

#include "schedule/memory.hpp"
#include "schedule/role_table.hpp"
#include "schedule/simulation.hpp"
#include "schedule/sketch.hpp"

namespace modqcd::test {
namespace {

constexpr int walls = 96;

/// Each wall has two propagators, and is paired with the walls at these distances.
Sketch paired_walls(const std::vector<int>& distances) {
  Sketch sketch = spectrum(walls);
  const int count = static_cast<int>(distances.size());
  sketch.add(
      "pairs", {.role = Role::contract, .steps = walls * count, .is_measurement = true},
      [=](int index) {
        const int i = index / count;
        const int j = (i + distances[index % count]) % walls;
        return std::vector<ObjectName>{{"light", i}, {"strange", i}, {"light", j}, {"strange", j}};
      });
  return sketch;
}

double planned_fields(const Job& job, const std::vector<Roles>& groups, int group) {
  return MemoryModel(job)
      .need(groups, group, {1}, SchedulerLimits::for_groups(job.plan, groups))
      .fields;
}

/// The most that any contraction group holds, with fast and with slow contractions. The memory
/// model must allow for it.
std::size_t most_held(const Job& job, const std::vector<Roles>& groups) {
  std::size_t most = 0;
  for (const double contraction : {0.1, 30.0, 1000.0}) {
    Simulation simulation{job.plan, groups, 3};
    simulation.duration = [&](const Order& order) {
      if (order.action != Order::Action::run) return 0.1;
      const bool contracts = job.plan.steps[order.item.number].role == Role::contract;
      return (contracts ? contraction : 100) * (1 + order.group % 3);
    };
    const auto outcome = simulation.run();
    for (int group = 0; group < std::ssize(groups); ++group) {
      // The model leaves out sources, which are no fields.
      const double sources = groups[group][Role::solve] ? 1 : 0;
      EXPECT_LE(outcome.most_objects[group], planned_fields(job, groups, group) + sources);
      if (groups[group][Role::contract]) most = std::max(most, outcome.most_objects[group]);
    }
  }
  return most;
}

TEST(Stages, WallsAreHeldOnlyUntilTheirPartnersHaveCome) {
  const Job job = job_of(paired_walls({25}));
  EXPECT_LE(planned_fields(job, dedicated_groups(1, 1, 1), 1), 16);
  EXPECT_LE(most_held(job, dedicated_groups(1, 1, 1)), 16U);
  EXPECT_LE(most_held(job, dedicated_groups(1, 1, 4)), 24U);
  EXPECT_LE(most_held(job, dedicated_groups(1, 3, 4)), 24U);
  EXPECT_LE(most_held(job, assign_roles({}, {0})), 12U);
}

TEST(Stages, SeveralDistancesHoldAFractionOfTheWalls) {
  const Job job = job_of(paired_walls({24, 25, 26}));
  EXPECT_LT(most_held(job, dedicated_groups(1, 2, 4)), 2U * walls / 3);
}

TEST(Stages, KeepTheSolversBusy) {
  const Job job = job_of(paired_walls({25}));
  Simulation simulation{job.plan, dedicated_groups(1, 2, 8), 10};
  simulation.duration = [&](const Order& order) {
    if (order.action != Order::Action::run) return 0.1;
    const Plan::Step& step = job.plan.steps[order.item.number];
    return step.role != Role::solve ? 2 : step.inputs.empty() ? 0.1 : 100;
  };
  const auto outcome = simulation.run();
  for (int solver = 3; solver < 11; ++solver) {
    EXPECT_GT(outcome.solving[solver] / outcome.elapsed, 0.97);
  }
}

TEST(Stages, AllPairsOfOneConfigurationAreSpreadOverTheGroups) {
  constexpr int n = 48;
  Sketch sketch(n);
  sketch.add_solve("light");
  sketch.add("pairs", {.role = Role::contract, .steps = n * n, .is_measurement = true}, [](int i) {
    return std::vector<ObjectName>{{"light", i / n}, {"light", i % n}};
  });
  const Job job = job_of(std::move(sketch));
  const auto elapsed = [&](int contractors) {
    Simulation simulation{job.plan, dedicated_groups(1, contractors, 2)};
    simulation.duration = [](const Order& order) {
      return order.action == Order::Action::run ? 1 : 0.05;
    };
    return simulation.run().elapsed;
  };
  EXPECT_LT(elapsed(4), elapsed(1) / 3);
  EXPECT_LE(most_held(job, dedicated_groups(1, 4, 2)), n + 8U);
}

TEST(Stages, ARunningSumHoldsFewOfItsTerms) {
  constexpr int n = 200;
  Sketch sketch(n);
  sketch.add_solve("light");
  sketch.add("sum", {.role = Role::contract, .steps = n, .outputs = {Sketch::field()}}, [](int i) {
    std::vector<ObjectName> inputs{{"light", i}};
    if (i > 0) inputs.push_back({"sum", i - 1});
    return inputs;
  });
  sketch.add("total", {.role = Role::contract, .is_measurement = true}, [](int /*index*/) {
    return std::vector<ObjectName>{{"sum", n - 1}};
  });
  EXPECT_LE(most_held(job_of(std::move(sketch)), dedicated_groups(1, 2, 2)), 16U);
}

TEST(Stages, StoredPropagatorsAreReadAsTheyAreNeeded) {
  Sketch sketch(walls);
  sketch.add_field("light", Role::io, {});
  sketch.add("pairs", {.role = Role::contract, .steps = walls, .is_measurement = true}, [](int i) {
    return std::vector<ObjectName>{{"light", i}, {"light", (i + 25) % walls}};
  });
  EXPECT_LE(most_held(job_of(std::move(sketch)), dedicated_groups(1, 1, 1)), 16U);
}

TEST(Memory, ASolverPassesOnItsSequentialPropagators) {
  Sketch sketch(6);
  sketch.add_solve("light");
  const std::vector<std::string> inputs{"links", "light"};
  for (int separation = 0; separation < 20; ++separation) {
    const std::string name = "sequential" + std::to_string(separation);
    sketch.add_field(name, Role::solve, inputs);
    sketch.add_measurement("from " + name, Role::contract, {"light", name});
  }
  const Job job = job_of(std::move(sketch));
  // For each of two units: links, the forward propagator and two others.
  EXPECT_EQ(planned_fields(job, dedicated_groups(1, 1, 4), 2), 8);
  EXPECT_GT(most_held(job, dedicated_groups(1, 1, 4)), 0U);
}

}  // namespace
}  // namespace modqcd::test

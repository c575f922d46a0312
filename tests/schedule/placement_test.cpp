// Placement by cost and the prediction, on GPU groups that solve and CPU groups beside them.
#include <gmock/gmock.h>

#include <map>

#include "schedule/memory.hpp"
#include "schedule/prediction.hpp"
#include "schedule/role_table.hpp"
#include "schedule/simulation.hpp"
#include "schedule/sketch.hpp"

namespace modqcd::test {
namespace {

constexpr Hardware gpu{true};
constexpr Hardware cpu{false, 1, 16};
constexpr double solve = 100;

struct Seconds {
  double on_gpu = 0;
  double on_cpu = 0;
};

/// Unless it has other roles, group 0 reads and contracts, and the others solve.
struct Trial {
  Job job;
  std::map<std::string, Seconds> steps;  ///< by task; any other takes no time
  std::vector<Hardware> hardware{cpu, gpu};
  double transfer = 1;
  double unpacking = 0.1;  ///< of what has been fetched
  std::vector<Roles> other_roles{};

  Simulation::Outcome outcome{};
  Costs learnt{};

  [[nodiscard]] std::vector<Roles> roles() const {
    if (!other_roles.empty()) return other_roles;
    std::vector<int> colours(hardware.size(), 1);
    colours.front() = 0;
    return assign_roles({}, colours);
  }

  [[nodiscard]] SchedulerLimits limits() const {
    return fit_limits(job, roles(), [](const SchedulerLimits&) { return std::set<int>{}; });
  }

  /// Starts from what the last play has learnt.
  double play(Placement placement = Placement::by_cost) {
    job.placement = placement;
    CostModel costs(job, hardware, learnt);
    Simulation simulation{job.plan, roles(), int(job.ensemble.configurations.size()), limits()};
    if (placement == Placement::by_cost) simulation.costs = &costs;
    simulation.duration = [&](const Order& order) {
      if (order.action == Order::Action::unpack) return unpacking;
      if (order.action != Order::Action::run) return transfer;
      const Seconds seconds = steps[task_of(order.item)];
      return hardware[order.group].is_gpu ? seconds.on_gpu : seconds.on_cpu;
    };
    outcome = simulation.run();
    learnt = costs.costs();
    return outcome.elapsed;
  }

  [[nodiscard]] const std::string& task_of(Item step) const {
    return job.tasks[job.plan.steps[step.number].task].name;
  }

  /// In the order of the configurations and steps.
  [[nodiscard]] std::vector<int> groups_of(const std::string& task) const {
    std::vector<int> groups;
    for (const auto& [step, group] : outcome.groups_of_steps) {
      if (task_of(step) == task) groups.push_back(group);
    }
    return groups;
  }

  [[nodiscard]] std::ptrdiff_t count_in(int group, const std::string& task) const {
    return std::ranges::count(groups_of(task), group);
  }
};

/// 32 solves, each with a contraction.
Trial mesons(Seconds contraction, Mobility mobility = Mobility::always) {
  Sketch sketch(8);
  sketch.mobility = mobility;
  sketch.add_solve("light");
  sketch.add_measurement("pion", Role::contract, {"light"});
  return {job_of(std::move(sketch), 4), {{"light", {solve, 25 * solve}}, {"pion", contraction}}};
}

/// 6 configurations, each with a preparation for 4 solves.
Trial walls(Seconds preparation, bool is_sloppy = false) {
  Sketch sketch(4);
  sketch.add("modes", {.role = Role::solve, .outputs = {Sketch::field()}, .shares_outputs = true},
             Sketch::each({"links"}));
  sketch.add("light",
             {.role = Role::solve,
              .steps = 4,
              .outputs = {Sketch::field()},
              .amplifies_rounding = is_sloppy},
             Sketch::each({"links", "modes"}));
  sketch.add_measurement("pion", Role::contract, {"light"});
  return {job_of(std::move(sketch), 6),
          {{"modes", preparation}, {"light", {solve}}, {"pion", {0.1, 2}}}};
}

TEST(Placement, AContractionThatIsCheaperThanItsTransferStaysOnTheGpu) {
  Trial trial = mesons({0.2, 5});
  const double elapsed = trial.play();
  EXPECT_EQ(trial.count_in(1, "pion"), 32);
  EXPECT_LT(elapsed, trial.play(Placement::by_role));
  EXPECT_EQ(trial.count_in(1, "pion"), 0);
}

TEST(Placement, ADearOneLeavesButNotTheLast) {
  Trial trial = mesons({10, 80});
  // Only the first and the last cost the GPU more than a transfer.
  EXPECT_LE(trial.play(), 32 * (solve + 1) + 2 * 10 + 10);
  EXPECT_EQ(trial.groups_of("pion").back(), 1);
  trial.play();
  EXPECT_EQ(trial.count_in(1, "pion"), 1) << "a later run needs no trial";
}

TEST(Placement, TheGpuTakesWhatTheCpusCannotKeepUpWith) {
  Trial trial = mesons({40, 300});
  trial.hardware.front().threads = 64;  // or they would be thought too slow for a first try
  // The CPUs have time for two of a configuration's eight, and must then be free to send links.
  EXPECT_LT(trial.play(), 1.01 * 4 * (8 * solve + 6 * 40));
  EXPECT_GT(trial.play(Placement::by_role), 32 * 300);
}

TEST(Placement, IsNeverMuchSlowerThanTheGpuAlone) {
  for (const double on_gpu : {0.01, 0.5, 3.0, 30.0, 300.0}) {
    for (const double ratio : {1.0, 5.0, 25.0}) {
      Trial trial = mesons({on_gpu, ratio * on_gpu});
      EXPECT_LT(trial.play(), 1.005 * 32 * (solve + on_gpu)) << on_gpu << " s, times " << ratio;
    }
  }
}

TEST(Placement, ATaskThatDoesNotAllowItStaysInItsRole) {
  Trial trial = mesons({0.2, 5}, Mobility::none);
  trial.play();
  EXPECT_EQ(trial.count_in(0, "pion"), 32);
}

TEST(Placement, ASlowSolverTakesNoUnitThatWouldHoldUpTheEnd) {
  Trial trial = mesons({0.2, 5});
  trial.hardware = {cpu, cpu, gpu};
  EXPECT_LT(trial.play(), 31.5 * solve);
  EXPECT_EQ(trial.count_in(1, "light"), 1);
  EXPECT_GT(trial.play(Placement::by_role), 50 * solve);
}

TEST(Placement, CpusPrepareTheNextConfiguration) {
  Trial trial = walls({15, 300});
  trial.play();
  EXPECT_LT(trial.play(), 24 * solve + 15 + 30);
  EXPECT_THAT(trial.groups_of("modes"), testing::ElementsAre(1, 0, 0, 0, 0, 0));
}

TEST(Placement, ButNotIfTheSolversWouldWaitForThem) {
  Trial trial = walls({50, 1250});
  trial.play();
  EXPECT_EQ(trial.count_in(0, "modes"), 0);
}

TEST(Placement, NorForSolvesThatWouldShowTheirRounding) {
  Trial trial = walls({15, 300}, /*is_sloppy=*/true);
  trial.play();
  EXPECT_EQ(trial.count_in(0, "modes"), 0);
}

TEST(Placement, GuessesAreMadeDuringTheSolveBefore) {
  Sketch sketch(8);
  sketch.mobility = Mobility::none;
  sketch.add_field("guess", Role::contract, {"links", "source"});
  sketch.add_field("light", Role::solve, {"links", "guess"});
  sketch.add_measurement("pion", Role::contract, {"light"});
  Trial trial{job_of(std::move(sketch), 4), {{"guess", {0, 50}}, {"light", {solve}}}};
  // Between two solves, a propagator and a guess are each sent and received.
  EXPECT_LT(trial.play(), 32 * (solve + 4) + 60);
  EXPECT_GT(trial.play(Placement::by_role), 32 * (solve + 50));
}

TEST(Placement, OneGroupMakesGuessesWhileAnotherLoadsTheNextModes) {
  Sketch sketch(8);
  sketch.mobility = Mobility::none;
  sketch.add("modes",
             {.role = Role::contract, .outputs = {Sketch::field()}, .shares_outputs = true},
             Sketch::each({"links"}));
  sketch.add_field("guess", Role::contract, {"modes", "source"});
  sketch.add_field("light", Role::solve, {"links", "guess"});
  sketch.add_measurement("pion", Role::contract, {"light"});
  Trial trial{job_of(std::move(sketch), 4),
              {{"modes", {0, 600}}, {"guess", {0, 20}}, {"light", {solve}}},
              {cpu, cpu, cpu, gpu}};
  trial.other_roles = dedicated_groups(1, 2, 1);
  trial.play();
  EXPECT_LT(trial.play(), 600 + 32 * (solve + 4) + 60);
}

/// 4 configurations, each with stored modes that group 0 holds, and 8 solves from their guesses.
Trial guesses_from_stored_modes() {
  Sketch sketch(8);
  sketch.mobility = Mobility::none;
  sketch.add_stored_modes(Role::contract);
  sketch.add_field("guess", Role::contract, {"modes", "source"});
  sketch.add_field("light", Role::solve, {"links", "guess"});
  sketch.add_measurement("pion", Role::contract, {"light"});
  return {job_of(std::move(sketch), 4),
          {{"modes", {0, 500}}, {"guess", {0, 20}}, {"light", {solve}}}};
}

TEST(Placement, ASingleGroupMakesGuessesWhileItLoadsTheNextModes) {
  Trial trial = guesses_from_stored_modes();
  EXPECT_LT(trial.play(), 500 + 32 * (solve + 4) + 60);
  EXPECT_GT(trial.play(Placement::by_role), 4 * 500 + 32 * solve);
}

TEST(Placement, TheOnlyGroupThatStoresAlsoLoadsEvenTheFirstModes) {
  Sketch sketch(4);
  sketch.add_stored_modes(Role::solve);
  sketch.add_field("light", Role::solve, {"links", "modes"});
  sketch.add_measurement("store", Role::io, {"light"});
  Trial trial{job_of(std::move(sketch), 4),
              {{"modes", {1000, 250}}, {"light", {solve}}, {"store", {0, 20}}}};
  trial.learnt.measured[{Work::Kind::file, "modes"}][gpu].add(1, 1000);
  trial.learnt.measured[{Work::Kind::file, "modes"}][cpu].add(1, 250);
  EXPECT_LT(trial.play(), 250 + 16 * (solve + 2) + 60);
  EXPECT_EQ(trial.count_in(0, "modes"), 4);
}

/// 6 configurations, each with stored modes that take as long to receive as a GPU takes to load
/// them. Sending a propagator would cost more than contracting it.
Trial solves_with_stored_modes(int sources) {
  Sketch sketch(sources);
  sketch.add_stored_modes(Role::solve);
  sketch.add_field("light", Role::solve, {"links", "modes"});
  sketch.add_measurement("pion", Role::contract, {"light"});
  Trial trial{job_of(std::move(sketch), 6), {{"modes", {20, 30}}, {"light", {solve}}}};
  trial.transfer = 20;
  return trial;
}

TEST(SendingAhead, ASolverWaitsOnlyForTheFirstLinksAndModes) {
  Trial trial = solves_with_stored_modes(4);
  trial.play();
  // The first links are sent and received, and the solver loads their modes itself.
  EXPECT_NEAR(trial.play(), 3 * 20 + 24 * solve + 10 * trial.unpacking, 1e-6);
  EXPECT_THAT(trial.groups_of("modes"), testing::ElementsAre(1, 0, 0, 0, 0, 0));
  trial.play(Placement::by_role);
  EXPECT_EQ(trial.outcome.unpacked, 0);
}

TEST(SendingAhead, WorksWithOneSolveOnEachConfiguration) {
  Sketch sketch(1);
  sketch.add_solve("light");
  sketch.add_measurement("pion", Role::contract, {"light"});
  Trial trial{job_of(std::move(sketch), 10), {{"light", {solve}}}};
  trial.transfer = 20;
  // The second links are sent only as the first solve begins, so they are fetched after it.
  EXPECT_NEAR(trial.play(), 3 * 20 + 10 * solve + 9 * trial.unpacking, 1e-6);
}

TEST(SendingAhead, DoesNotWaitForModesThatTheSolverLoadsItself) {
  Trial trial = solves_with_stored_modes(1);
  trial.steps["modes"] = {40, 32};
  trial.transfer = 5;
  trial.play();
  // The second modes are ready before the first, and so arrive during the first solve.
  EXPECT_NEAR(trial.play(), 2 * 5 + 40 + 6 * solve + 10 * trial.unpacking, 1e-6);
}

TEST(SendingAhead, NeedsASolveForEachSolverGroup) {
  Trial trial = solves_with_stored_modes(2);
  trial.hardware = {cpu, gpu, gpu};
  trial.play();
  EXPECT_GT(trial.outcome.unpacked, 0);
  trial.hardware.push_back(gpu);
  trial.play();
  EXPECT_EQ(trial.outcome.unpacked, 0);
}

TEST(SendingAhead, TakesHostMemoryAndIsTheFirstToGoWithoutIt) {
  const Trial trial = solves_with_stored_modes(4);
  const MemoryModel model(trial.job);
  const auto need = [&](int group, const SchedulerLimits& limits) {
    return model.need(trial.roles(), group, {1}, limits);
  };
  SchedulerLimits without = trial.limits();
  without.with_room_ahead.clear();
  EXPECT_EQ(need(1, trial.limits()).fields, need(1, without).fields);
  EXPECT_EQ(need(1, trial.limits()).staging, need(1, without).staging + 2);
  EXPECT_EQ(need(0, trial.limits()).staging, need(0, without).staging + 2 * 2);

  const SchedulerLimits tight = fit_limits(trial.job, trial.roles(), [&](const auto& tried) {
    return need(1, tried).staging > need(1, without).staging ? std::set{1} : std::set<int>{};
  });
  EXPECT_EQ(tight.guest_hosts, without.guest_hosts);
  EXPECT_FALSE(tight.with_room_ahead.contains(1));
}

TEST(Placement, SharedVectorsAreNotShippedToFarSlowerGroups) {
  Sketch sketch(2);
  sketch.add("modes", {.role = Role::solve, .outputs = {Sketch::field()}, .shares_outputs = true},
             Sketch::each({"links"}));
  sketch.add_solve("light");
  sketch.add("vectors",
             {.role = Role::contract, .outputs = {Sketch::field()}, .shares_outputs = true},
             [](int) {
               return std::vector<ObjectName>{{"light", 0}, {"light", 1}, {"modes"}};
             });
  sketch.add("tile", {.role = Role::contract, .steps = 28, .is_measurement = true}, [](int index) {
    return std::vector<ObjectName>{{index % 2 == 0 ? "modes" : "vectors"}};
  });
  Trial trial{job_of(std::move(sketch), 4),
              {{"modes", {1, 50}}, {"light", {solve}}, {"vectors", {1, 50}}, {"tile", {0.5, 25}}}};
  trial.transfer = 4;
  trial.play();
  EXPECT_EQ(trial.count_in(1, "vectors"), 4);
  EXPECT_EQ(trial.count_in(1, "tile"), 4 * 28);
}

TEST(Placement, GuestsStayWithinTheMemoryModel) {
  for (Trial& trial : std::array{mesons({40, 300}), walls({15, 300}), mesons({0.2, 5})}) {
    for (const std::vector<Hardware>& hardware : {std::vector{cpu, gpu}, {cpu, gpu, gpu, cpu}}) {
      trial.hardware = hardware;
      trial.play();
      for (int group = 0; group < std::ssize(hardware); ++group) {
        // The model leaves out a source, which is no field.
        EXPECT_LE(
            trial.outcome.most_objects[group],
            MemoryModel(trial.job).need(trial.roles(), group, {1}, trial.limits()).fields + 1);
      }
    }
  }
}

TEST(Prediction, RepeatsTheRunThatItsCostsComeFrom) {
  for (Trial& trial : std::array{mesons({10, 80}), mesons({40, 300}), walls({15, 300}),
                                 guesses_from_stored_modes(), solves_with_stored_modes(2)}) {
    trial.hardware = {cpu, gpu, gpu};
    trial.play();
    const double elapsed = trial.play();
    std::vector<PlannedGroup> groups;
    for (int i = 0; i < 3; ++i) groups.push_back({trial.roles()[i], trial.hardware[i], {1}});
    const Prediction prediction = predict(trial.job, groups, trial.limits(), trial.learnt);
    EXPECT_NEAR(prediction.seconds, elapsed, 0.01 * elapsed);
    EXPECT_EQ(prediction.gpu_seconds, 2 * prediction.seconds);
    EXPECT_THAT(prediction.guessed, testing::IsEmpty());
  }
}

TEST(Prediction, FindsTheTailThatNeedsNoGpu) {
  Sketch sketch(2);
  sketch.add_solve("light");
  sketch.add_measurement("pion", Role::contract, {"light"});
  sketch.add("flow", {.role = Role::io, .is_measurement = true}, Sketch::each({"links"}));
  Trial trial{job_of(std::move(sketch), 1), {{"light", {solve}}, {"flow", {0, 1000}}}};
  trial.transfer = 0;
  trial.play();
  const Prediction prediction =
      predict(trial.job, {{trial.roles()[0], cpu, {1}}, {trial.roles()[1], gpu, {1}}},
              trial.limits(), trial.learnt);
  EXPECT_DOUBLE_EQ(prediction.seconds, 1000);
  EXPECT_DOUBLE_EQ(prediction.tail_seconds, 1000 - 2 * solve);
}

TEST(Costs, AreScaledFromTheNearestHardwareAndByTheLattice) {
  const Work work{Work::Kind::compute, "light"};
  Costs costs;
  EXPECT_FALSE(costs.rate(work, gpu));
  costs.measured[work][gpu].add(1, 18);
  costs.measured[work][gpu].add(1, 20);
  costs.measured[work][cpu].add(1, 1000);
  EXPECT_DOUBLE_EQ(*costs.rate(work, {true, 2}), 10);
  EXPECT_DOUBLE_EQ(*costs.rate(work, {false, 1, 8}), 2000);
  costs.scale_lattice({4, 4, 4, 8}, {8, 4, 4, 16});
  EXPECT_DOUBLE_EQ(*costs.rate(work, gpu), 4 * 19);
}

}  // namespace
}  // namespace modqcd::test

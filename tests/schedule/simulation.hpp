#pragma once

#include <functional>
#include <map>
#include <vector>

#include "schedule/scheduler.hpp"

namespace modqcd::test {

/// A job on groups that only pretend to work.
struct Simulation {
  const Plan& plan;
  std::vector<Roles> groups;
  int configurations = 1;
  SchedulerLimits limits = SchedulerLimits::for_groups(plan, groups);
  /// That of a fetch passes in the background.
  std::function<double(const Order&)> duration = [](const Order&) { return 1.0; };
  std::function<bool(Item step)> fails = [](Item) { return false; };
  StepSelection selection = [steps = plan.steps.size()](int) { return std::vector(steps, true); };
  std::function<bool()> heeds_pause = [] { return true; };
  int chains = 1;
  CostModel* costs = nullptr;  ///< if there is one, it learns the durations and steers

  struct Outcome {
    double elapsed = 0;
    int pauses = 0;
    int unpacked = 0;  ///< objects that were sent ahead
    int discarded = 0;
    std::vector<int> published;
    std::vector<double> solving;            ///< time, by group
    std::vector<std::size_t> most_objects;  ///< held at once, by group
    std::vector<std::size_t> most_packed;   ///< sent ahead or fetched at once, by group
    std::map<Item, int> groups_of_steps;
  };

  /// Plays the job to its end. Throws std::logic_error at a deadlock, and at any order that a real
  /// group could not carry out without waiting.
  [[nodiscard]] Outcome run() const;
};

}  // namespace modqcd::test

#pragma once

#include <any>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "fields/lattice.hpp"
#include "schedule/plan.hpp"
#include "tasks/ensemble.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {

/// What a step leaves for its caller. The group's leader has all of it.
struct StepOutcome {
  StepResults results;
  std::string progress;
};

/// What one of a task's `steps` adds to the numbers in a result file. All steps have the same
/// labels, so each is charged an equal share of those.
double bytes_in(const StepResults& results, int steps);

/// Runs the steps of a plan on one group, for jobs and decks alike, and holds the objects that they
/// make and read. What it is given must outlive it.
class StepRunner {
 public:
  /// `should_stop` says whether this rank has heard that the work is ending.
  StepRunner(const TaskGraph& tasks, const Plan& plan,
             const std::vector<Configuration>& configurations, const Lattice& lattice,
             std::function<bool()> should_stop);

  /// Keeps the outputs that other steps read. An input that is not here is handed over as missing.
  /// Throws a SolveError on all ranks if a result holds NaN or an infinity. Collective.
  StepOutcome run(Item step);

  [[nodiscard]] const std::any& object(Item item) const { return objects_.at(item); }
  void hold(Item item, std::any object) { objects_[item] = std::move(object); }
  void free(Item item) { objects_.erase(item); }

 private:
  void check_finite(Item step, const StepResults& results) const;
  [[nodiscard]] std::string name_of(Item step) const;

  const TaskGraph& tasks_;
  const Plan& plan_;
  const std::vector<Configuration>& configurations_;
  const Lattice& lattice_;
  std::function<bool()> should_stop_;
  std::map<Item, std::any> objects_;
  std::map<int, std::any> kept_;  ///< by task
};

}  // namespace modqcd

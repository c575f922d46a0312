#pragma once

#include <vector>

#include "schedule/cost_model.hpp"

namespace modqcd {

/// The *tail* of a run begins when no step is left that solves, runs a chain, or builds on one that
/// does. A run that stops there loses no solve, and one without solver groups can finish it.
class Tail {
 public:
  /// The model must outlive it.
  Tail(const CostModel& model, int configurations, const StepSelection& selection);

  /// Call this when a step has run or has been given up.
  void step_ended(Item step) { count(step, -1); }

  /// Always false in a run that had no work for solvers or chains.
  [[nodiscard]] bool has_begun() const { return had_heavy_steps_ && heavy_steps_ == 0; }
  /// The time that the rest of the tail takes, if it is shared out among the groups of each role
  /// that do not solve.
  [[nodiscard]] double seconds(const std::vector<Roles>& groups) const;

 private:
  void count(Item step, int change);

  const CostModel& model_;
  std::vector<bool> is_heavy_;    ///< by step of the plan
  std::vector<int> light_steps_;  ///< that are left, by activity
  int heavy_steps_ = 0;
  bool had_heavy_steps_ = false;
};

}  // namespace modqcd

#pragma once

#include <optional>
#include <vector>

#include "schedule/cost_model.hpp"
#include "schedule/dataflow.hpp"
#include "schedule/sending_ahead.hpp"

namespace modqcd {

/// A group that could take a meeting, now or once it has room.
struct Host {
  int group = 0;
  bool has_room = true;
};

/// Estimates from costs when each group will be free and when the job will end, and so tells the
/// scheduler which of its choices is best. It decides nothing about room, so a wrong estimate can
/// cost time but no more. A launch holds its GPUs until it ends, so the soonest end also takes the
/// fewest GPU-seconds. All durations count from the present.
class Forecast {
 public:
  /// `model` and `ahead` must outlive the forecast.
  Forecast(const CostModel& model, const SendingAhead& ahead, const std::vector<Roles>& groups,
           int configurations, const StepSelection& selection);

  void set_time(double now) { now_ = now; }
  /// Call this before Dataflow::place().
  void placed(const Dataflow& flow, Item unit, int group);
  void started(const Order& order);
  void ended(int group) { groups_[group].order_end = now_; }
  /// Call this before ended(), which overwrites the time at which the step would have ended.
  void paused(int group, Item step);
  /// A step that never started. `group` is where it was placed, if anywhere.
  void given_up(Item step, std::optional<int> group);

  [[nodiscard]] bool may_be_guest(Item unit) const;
  [[nodiscard]] bool only_loads(Item unit) const;

  /// The host with which the job ends soonest. Of equally good hosts, it gives the first.
  [[nodiscard]] Host best_host(const Dataflow& flow, Item meeting,
                               const std::vector<Host>& hosts) const;
  /// Whether the job ends sooner if this solver group leaves a unit to faster ones.
  [[nodiscard]] bool is_too_slow(const Dataflow& flow, Item unit, int group) const;
  /// Whether this group, which does not solve, would save the solvers time by doing a
  /// *preparation*: a solver's unit that makes only shared objects, such as low modes. `first_open`
  /// is the earliest configuration that has not ended.
  [[nodiscard]] bool should_prepare(const Dataflow& flow, Item unit, int group,
                                    int first_open) const;
  /// Whether a solver loses less by waiting until that group is free than by doing a preparation.
  [[nodiscard]] bool should_wait_for(int group, const Dataflow& flow, Item unit, int solver) const;

 private:
  using Tally = std::vector<int>;  ///< steps, by activity

  struct Group {
    Roles roles;
    Tally queued;          ///< placed here, and not started
    double order_end = 0;  ///< as expected
    std::optional<Item> set_aside{};
    double seconds_set_aside = 0;  ///< what is left of that step
  };

  /// What it takes to bring a meeting's inputs to a group.
  struct Delivery {
    double receiving = 0;
    double sending_by_solvers = 0;
  };

  void count_steps_left(const Dataflow& flow, Item unit, Tally& tally) const;
  [[nodiscard]] Tally steps_left(const Dataflow& flow, Item unit) const;
  [[nodiscard]] double seconds(const Tally& steps, int group) const;
  [[nodiscard]] double saved_by_receiving(const Dataflow& flow, Item unit, int from,
                                          int solver) const;
  [[nodiscard]] double until_free(int group) const;
  [[nodiscard]] double until_solved(const Tally& steps, const std::vector<int>& solvers) const;
  [[nodiscard]] double until_inputs_are_made(const Dataflow& flow, Item meeting) const;
  [[nodiscard]] double wait_for_links(int group, int configuration, double start, double end) const;
  [[nodiscard]] Delivery delivery(const Dataflow& flow, Item unit, int group) const;
  [[nodiscard]] bool is_needed_for(const Tally& steps, int group) const;

  const CostModel& model_;
  const SendingAhead& ahead_;
  const Plan& plan_;
  std::vector<Group> groups_;
  std::vector<int> solvers_;
  std::vector<Tally> unplaced_;  ///< by configuration
  Tally all_unplaced_;
  double now_ = 0;
};

}  // namespace modqcd

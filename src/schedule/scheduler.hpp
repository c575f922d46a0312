#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "schedule/dataflow.hpp"
#include "schedule/forecast.hpp"
#include "schedule/order.hpp"
#include "schedule/plan.hpp"
#include "schedule/sending_ahead.hpp"

namespace modqcd {

/// The role of the units that such a group may take as guests. A group that runs a chain takes
/// none.
std::optional<Role> role_of_guests(const Roles& roles);

/// What bounds the memory of a job, however long it is.
struct SchedulerLimits {
  /// In one solver group: one that runs, and one whose outputs have yet to leave.
  static constexpr int solves_at_once = 2;
  static constexpr int fewest_meetings = 2;

  int sends_in_flight = 2;         ///< from one group
  int meetings = fewest_meetings;  ///< in one group, for each of its roles
  int configurations_ahead = 1;
  std::set<int> guest_hosts{};      ///< the groups that have room for one guest
  std::set<int> with_room_ahead{};  ///< the groups that have room for what is sent ahead

  /// The tightest limits with which no solver group has to wait for another.
  static SchedulerLimits for_groups(const Plan& plan, const std::vector<Roles>& groups);

  /// Whether this group, which has these roles, may hold a guest of that role.
  [[nodiscard]] bool takes_guests(int group, const Roles& roles, Role guest) const {
    return guest_hosts.contains(group) && role_of_guests(roles) == guest;
  }
};

/// A configuration on which nothing is left to run.
struct EndedConfiguration {
  int number = 0;
  bool is_complete = true;  ///< no step failed

  bool operator==(const EndedConfiguration&) const = default;
};

/// Decides which group does what, and when. It is a pure state machine: it knows neither MPI nor
/// fields nor a clock. docs/architecture.md gives the rules, and why they cannot deadlock.
class Scheduler {
 public:
  /// Every role must have a group. The plan must outlive the scheduler. Configuration n belongs to
  /// Markov chain n mod `chains`, and units that run in sequence run in the order of their chain.
  /// If `costs` is given, units are placed by cost, and otherwise by role. `costs` must outlive the
  /// scheduler too, and may learn while it runs.
  Scheduler(const Plan& plan, const std::vector<Roles>& groups, int configurations,
            const SchedulerLimits& limits, StepSelection selection, int chains = 1,
            const CostModel* costs = nullptr);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  /// Gives at most one new order to each idle group. `now` is in seconds, and only matters with
  /// costs.
  [[nodiscard]] std::vector<Order> next_orders(double now = 0);

  /// The group has carried out its order.
  void succeeded(int group);
  /// The group's step failed, and the job goes on without it.
  /// Returns the steps that are given up, that one among them.
  std::vector<int> failed(int group);

  /// The groups that load something while more urgent work waits for them, each only once. They
  /// may answer with paused(), or else just finish.
  [[nodiscard]] std::vector<int> take_groups_to_pause();
  /// The group has set its step aside. It will get the same order again, to go on with it.
  void paused(int group);

  /// The configurations that next_orders() has seen end since the last call, in order.
  [[nodiscard]] std::vector<EndedConfiguration> take_ended();

  [[nodiscard]] bool is_done() const { return next_to_open_ == configurations_ && open_.empty(); }

 private:
  struct Group {
    Roles roles;
    std::optional<Order> order{};
    bool is_asked_to_pause = false;
    std::optional<Item> set_aside{};  ///< a step that it has paused, and not taken up again
    int sends_in_flight = 0;
    std::vector<Item> solves{};  ///< units that still run, or hold their outputs
    PerRole<std::vector<Item>>
        meetings{};  ///< units with room reserved for their inputs, guests too
  };

  struct Configuration {
    Dataflow flow;
    std::size_t next_with_solves = 0;  ///< in bundles_with_solves_
    std::size_t next_without_solves = 0;
    int waiting_stages = 0;
  };

  /// The one bundle of which some solves are handed out and some are not.
  struct Frontier {
    Item bundle;
    std::size_t next_solve = 0;
  };

  [[nodiscard]] Dataflow& flow(Item item) { return open_.at(item.configuration).flow; }
  [[nodiscard]] const Dataflow& flow(Item item) const { return open_.at(item.configuration).flow; }
  [[nodiscard]] bool is_over(const Dataflow& flow, int bundle) const;
  [[nodiscard]] bool has_shared_inputs(const Dataflow& flow, int bundle) const;
  [[nodiscard]] std::optional<int> next_ready(const Dataflow& flow, const std::vector<int>& bundles,
                                              std::size_t next) const;
  [[nodiscard]] bool has_unstarted_work(int number) const;
  [[nodiscard]] bool is_between_stages(const Configuration& configuration) const;
  [[nodiscard]] bool should_open_next() const;

  std::vector<Order> give_orders();
  Order begin_order(Order order);
  Order end_order(int group);
  void place(Item unit, int group);
  void retire_finished();
  void send_ahead();
  void admit_meetings();
  bool try_to_admit(Item bundle);
  [[nodiscard]] bool is_held_back(Item step) const;
  [[nodiscard]] bool has_room(int group, Item meeting) const;
  [[nodiscard]] std::optional<int> least_loaded_host(Item meeting) const;
  [[nodiscard]] std::optional<int> choose_host(Item meeting) const;
  [[nodiscard]] std::optional<int> host_in_turn(Item meeting) const;
  [[nodiscard]] std::optional<Host> host_as_guest(Item meeting) const;
  [[nodiscard]] std::optional<int> chain_host(Role role, int configuration) const;
  [[nodiscard]] std::optional<Item> next_with_solves() const;
  void advance_frontier(Item bundle);
  bool meet_ahead();
  bool pull_solve(int group);
  [[nodiscard]] bool owes_solvers(int group, int configuration) const;
  bool try_to_prepare(int group, Item unit);
  bool pull_preparation(int group);
  bool leave_to_preparer(Item unit);
  [[nodiscard]] bool awaits_preparer(int solver, Item bundle) const;
  [[nodiscard]] bool only_loads(Item unit) const;
  [[nodiscard]] bool can_send(int group) const;
  [[nodiscard]] std::optional<Item> next_step(int group) const;
  [[nodiscard]] std::optional<Order> order_from_backlog(int group);

  const Plan& plan_;
  int configurations_;
  int chains_;
  SchedulerLimits limits_;
  StepSelection selection_;
  std::vector<Group> groups_;
  PerRole<std::vector<int>> groups_by_role_;
  std::vector<Backlog> backlogs_;
  std::vector<int> bundles_with_solves_;  ///< and all stages
  std::vector<int> bundles_without_solves_;
  std::vector<int> preparations_;  ///< the solvers' units that may be guests
  SendingAhead ahead_;
  std::optional<Forecast> forecast_;
  bool may_wait_ = true;  ///< for a better group than those that are free

  std::map<int, Configuration> open_;
  std::optional<Frontier> frontier_;
  std::set<Item> awaiting_room_;     ///< bundles whose meetings could start
  std::deque<Item> waiting_stages_;  ///< which get their room in this order
  std::set<int> incomplete_;         ///< configurations on which a step failed
  int next_to_open_ = 0;
  int next_to_end_ = 0;
};

}  // namespace modqcd

#pragma once

#include <deque>
#include <optional>
#include <set>
#include <vector>

#include "schedule/plan.hpp"

namespace modqcd {

struct Transfer {
  Item object;
  int peer = 0;  ///< the group at the other end
};

/// What one group could do next.
struct Backlog {
  std::deque<Transfer> to_send;
  std::deque<Transfer> to_receive;  ///< already sent, in that order
  std::set<Item> to_run;            ///< steps whose inputs are all here
  std::vector<Item> to_free;
};

/// Follows the steps and objects of one configuration. Told where units are placed and what has
/// happened, it adds what becomes possible to the groups' backlogs. It decides nothing.
class Dataflow {
 public:
  Dataflow(const Plan& plan, int configuration, const std::vector<bool>& steps_to_run,
           std::vector<Backlog>& backlogs);

  void place(int unit, int group);
  void step_done(int step);
  /// Gives up a step and all that depends on it, and returns those steps.
  std::vector<int> abandon(int step);
  void sent(int object, int from);
  void received(int object, int group);
  /// Begins a transfer whose orders the caller gives itself, so it enters no backlog. The caller
  /// then calls sent(), and finally received() or discarded().
  void send_ahead(int object, int group);
  void discarded(int object, int group);

  /// Whether the object has been made, or never will be.
  [[nodiscard]] bool is_settled(int object) const {
    return steps_[plan_.objects[object].producer].is_over;
  }
  [[nodiscard]] std::optional<int> group_of(int unit) const { return units_[unit].group; }
  [[nodiscard]] bool is_over(int unit) const { return units_[unit].steps_left == 0; }
  [[nodiscard]] bool is_step_over(int step) const { return steps_[step].is_over; }
  /// The group that serves the object's readers, once it has been made.
  [[nodiscard]] std::optional<int> holder_of(int object) const { return objects_[object].holder; }
  [[nodiscard]] bool has_unplaced_readers(int object) const {
    return objects_[object].unplaced_readers > 0;
  }
  /// Whether a step that is placed in the group has yet to read the object.
  [[nodiscard]] bool is_awaited(int object, int group) const;
  /// The group that will send the object to its next reader, if that is known yet.
  [[nodiscard]] std::optional<int> source_of(int object) const;
  /// Whether the group has the object, or will make or get it anyway.
  [[nodiscard]] bool is_bound_for(int object, int group) const;
  /// Whether the unit has made unshared objects for others that have not left its group yet.
  [[nodiscard]] bool holds_outputs(int unit) const;
  /// How many of the unit's steps have an output that has not left yet, and that the unit does not
  /// read itself.
  [[nodiscard]] int steps_to_pass_on(int unit) const;
  [[nodiscard]] bool is_finished() const { return steps_left_ == 0 && transfers_ == 0; }

 private:
  struct StepState {
    bool is_over = false;
    int missing_inputs = 0;
  };
  struct UnitState {
    std::optional<int> group;
    int steps_left = 0;  ///< plus one for each object that it will keep and has yet to get
  };
  struct Copy {
    int group = 0;
    bool is_present = false;
    bool is_coming = false;
    int readers = 0;  ///< steps in that group
    int sends = 0;
  };
  struct ObjectState {
    /// The group that serves the readers, once it is made: the maker's, and then the keeper's.
    std::optional<int> holder;
    std::optional<int> keeper;   ///< as planned, if this run needs one
    bool awaits_keeper = false;  ///< the keeper then counts as a reader
    bool is_left_out = false;    ///< its readers do without it
    int unplaced_readers = 0;
    std::vector<Copy> copies;
  };

  [[nodiscard]] bool has_yet_to_leave(int object) const;
  Copy& copy_in(int group, int object);
  void add_reader(int object, int group);
  void drop_reader(int object, int unit);
  void serve(int object);
  void arrive(int object, int group);
  void close(int step);
  void end_wait_for_keeper(int object);
  void count_off(int unit);
  void free_unneeded(int object);

  const Plan& plan_;
  int configuration_;
  std::vector<Backlog>& backlogs_;
  std::vector<StepState> steps_;
  std::vector<UnitState> units_;
  std::vector<ObjectState> objects_;
  std::size_t steps_left_ = 0;
  int transfers_ = 0;
};

}  // namespace modqcd

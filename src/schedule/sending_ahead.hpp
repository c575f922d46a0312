#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "schedule/dataflow.hpp"
#include "schedule/order.hpp"

namespace modqcd {

/// The shared objects that solves read, and that a group which does not solve may have made. With
/// each are the units of those solves.
std::map<int, std::set<int>> inputs_of_solves(const Plan& plan);

/// The part of the scheduler that sends links and modes to the solver groups before they ask. Such
/// an object is sent, then fetched into the solver's host memory during a solve, and unpacked once
/// a step there needs it. Such objects have separate room, and a step that needs one never waits
/// for that room.
class SendingAhead {
 public:
  /// On how many configurations one object of the plan may be under way. With two, the next can be
  /// fetched as soon as this one has been unpacked.
  static constexpr int configurations_at_once = 2;
  /// The most transfers under way in the whole job. A sender polls MPI for each of them.
  static constexpr int most_under_way = 1024;

  /// Null for a configuration that has ended.
  using FlowLookup = std::function<Dataflow*(int configuration)>;

  /// Only the groups of `with_room` take part.
  SendingAhead(const Plan& plan, const std::vector<Roles>& groups, const std::set<int>& with_room);

  /// Whether the object would usually go ahead between these groups.
  [[nodiscard]] bool serves(int object, int from, int to) const;

  /// Queues for sending the objects that have been made on the first `opened` configurations, as
  /// far as there is room.
  void take_on(int opened, const FlowLookup& flow_of);
  /// Gives up what has been fetched in vain, since all its readers have gone elsewhere.
  void discard_unread();
  /// The objects that discard_unread() has given up in this group since the last call.
  [[nodiscard]] std::vector<Item> take_discarded(int group);

  [[nodiscard]] bool has_to_send(int group) const { return !to_send_[group].empty(); }
  /// The caller must give the order that it gets.
  [[nodiscard]] std::optional<Order> take_order(int group);
  /// For the actions send_ahead, fetch and unpack.
  void succeeded(const Order& order);

 private:
  enum class Stage { offered, fetched, being_unpacked };

  struct Shipment {
    Item object;
    int from = 0;
    int to = 0;
    Dataflow* flow = nullptr;  ///< it cannot finish before the shipment has
    Stage stage = Stage::offered;

    [[nodiscard]] bool is_awaited() const { return flow->is_awaited(object.number, to); }
    [[nodiscard]] bool is_in_vain() const {
      return !flow->has_unplaced_readers(object.number) && !is_awaited();
    }
  };

  struct Input {
    std::set<int> readers;  ///< units
    int next_configuration = 0;
    std::map<int, int> under_way{};  ///< shipments, by configuration
  };

  [[nodiscard]] bool has_room(const Input& input) const;
  void ship(Item object, Dataflow& flow);
  void count_off(const Shipment& shipment);

  int solver_groups_ = 0;
  std::set<int> senders_;
  std::set<int> receivers_;
  std::map<int, Input> inputs_;                ///< by object
  std::vector<std::deque<Shipment>> to_send_;  ///< by sender
  std::vector<std::vector<Shipment>> sent_;    ///< by receiver, in the order of their sending
  std::vector<std::vector<Item>> discarded_;   ///< by receiver
  int under_way_ = 0;
};

}  // namespace modqcd

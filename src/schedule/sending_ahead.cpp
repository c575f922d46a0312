#include "schedule/sending_ahead.hpp"

#include <algorithm>
#include <utility>

namespace modqcd {

std::map<int, std::set<int>> inputs_of_solves(const Plan& plan) {
  const auto stays_with_solvers = [&](int step) {
    const Plan::Unit& unit = plan.units[plan.steps[step].unit];
    return unit.role == Role::solve && unit.mobility == Mobility::none;
  };
  std::map<int, std::set<int>> readers;
  for (int number = 0; number < std::ssize(plan.objects); ++number) {
    const Plan::Object& object = plan.objects[number];
    if (!object.is_shared || stays_with_solvers(object.producer)) continue;
    for (const int step : object.consumers) {
      if (stays_with_solvers(step)) readers[number].insert(plan.steps[step].unit);
    }
  }
  return readers;
}

SendingAhead::SendingAhead(const Plan& plan, const std::vector<Roles>& groups,
                           const std::set<int>& with_room)
    : to_send_(groups.size()), sent_(groups.size()), discarded_(groups.size()) {
  for (int group = 0; group < std::ssize(groups); ++group) {
    const bool solves = groups[group][Role::solve];
    if (solves) ++solver_groups_;
    if (with_room.contains(group)) (solves ? receivers_ : senders_).insert(group);
  }
  if (senders_.empty() || receivers_.empty()) return;
  // With fewer solves than groups, nobody can say which groups will need an object.
  for (const auto& [object, readers] : inputs_of_solves(plan)) {
    if (std::ssize(readers) >= solver_groups_) inputs_.emplace(object, Input{readers});
  }
}

bool SendingAhead::serves(int object, int from, int to) const {
  return inputs_.contains(object) && senders_.contains(from) && receivers_.contains(to);
}

/// Each object is sent in the order of the configurations, so that a later configuration never
/// takes the room that an earlier one needs.
void SendingAhead::take_on(int opened, const FlowLookup& flow_of) {
  for (auto& [object, input] : inputs_) {
    for (int& next = input.next_configuration; next < opened && has_room(input); ++next) {
      Dataflow* flow = flow_of(next);
      if (flow == nullptr) continue;
      const std::optional<int> maker = flow->source_of(object);
      if (maker && !senders_.contains(*maker)) continue;
      if (!flow->is_settled(object)) break;
      ship({next, object}, *flow);
    }
  }
}

bool SendingAhead::has_room(const Input& input) const {
  return std::ssize(input.under_way) < configurations_at_once &&
         under_way_ + std::ssize(receivers_) <= most_under_way;
}

void SendingAhead::ship(Item object, Dataflow& flow) {
  Input& input = inputs_.at(object.number);
  const std::optional<int> holder = flow.holder_of(object.number);
  const auto solves_left = std::ranges::count_if(
      input.readers, [&](int unit) { return !flow.is_over(unit) && !flow.group_of(unit); });
  if (!holder || !flow.has_unplaced_readers(object.number) || solves_left < solver_groups_) return;
  for (const int group : receivers_) {
    if (flow.is_bound_for(object.number, group)) continue;
    flow.send_ahead(object.number, group);
    to_send_[*holder].push_back({object, *holder, group, &flow});
    ++input.under_way[object.configuration];
    ++under_way_;
  }
}

void SendingAhead::discard_unread() {
  for (const int group : receivers_) {
    std::erase_if(sent_[group], [&](const Shipment& shipment) {
      if (shipment.stage != Stage::fetched || !shipment.is_in_vain()) return false;
      shipment.flow->discarded(shipment.object.number, group);
      discarded_[group].push_back(shipment.object);
      count_off(shipment);
      return true;
    });
  }
}

std::vector<Item> SendingAhead::take_discarded(int group) {
  return std::exchange(discarded_[group], {});
}

/// A solver holds one fetched copy of each object of the plan. It fetches a second only to unpack
/// or discard it at once. Fetching comes first, so that the rest arrive while some are unpacked.
std::optional<Order> SendingAhead::take_order(int group) {
  if (has_to_send(group)) {
    const Shipment& next = to_send_[group].front();
    return Order{group, Order::Action::send_ahead, next.object, next.to};
  }
  std::vector<Shipment>& sent = sent_[group];
  const auto first_that = [&](Stage stage, const auto& holds) {
    return std::ranges::find_if(
        sent, [&](const Shipment& shipment) { return shipment.stage == stage && holds(shipment); });
  };
  auto next = first_that(Stage::offered, [&](const Shipment& shipment) {
    return std::ranges::none_of(sent, [&](const Shipment& other) {
      return other.stage == Stage::fetched && other.object.number == shipment.object.number;
    });
  });
  if (next == sent.end())
    next =
        first_that(Stage::fetched, [](const Shipment& shipment) { return shipment.is_awaited(); });
  if (next == sent.end()) {
    next = first_that(Stage::offered, [](const Shipment& shipment) {
      return shipment.is_awaited() || shipment.is_in_vain();
    });
  }
  if (next == sent.end()) return {};
  if (next->stage == Stage::offered)
    return Order{group, Order::Action::fetch, next->object, next->from};
  next->stage = Stage::being_unpacked;
  return Order{group, Order::Action::unpack, next->object, next->from};
}

void SendingAhead::succeeded(const Order& order) {
  if (order.action == Order::Action::send_ahead) {
    const Shipment shipment = to_send_[order.group].front();
    to_send_[order.group].pop_front();
    shipment.flow->sent(order.item.number, order.group);
    sent_[order.peer].push_back(shipment);
    return;
  }
  std::vector<Shipment>& sent = sent_[order.group];
  const auto shipment = std::ranges::find(sent, order.item, &Shipment::object);
  if (order.action == Order::Action::fetch) {
    shipment->stage = Stage::fetched;
    return;
  }
  shipment->flow->received(order.item.number, order.group);
  count_off(*shipment);
  sent.erase(shipment);
}

void SendingAhead::count_off(const Shipment& shipment) {
  std::map<int, int>& under_way = inputs_.at(shipment.object.number).under_way;
  if (--under_way[shipment.object.configuration] == 0)
    under_way.erase(shipment.object.configuration);
  --under_way_;
}

}  // namespace modqcd

#include "schedule/simulation.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <stdexcept>

namespace modqcd::test {
namespace {

void require(bool condition, const char* violation) {
  if (!condition) throw std::logic_error(violation);
}

struct SetAside {
  Item step;
  double duration = 0;
  double left = 0;
};

/// What the groups hold and have done, kept apart from the scheduler's own books.
class Machine {
 public:
  explicit Machine(const Simulation& setup)
      : setup_(setup),
        objects_(setup.groups.size()),
        in_flight_(setup.groups.size()),
        ahead_(setup.groups.size()),
        fetched_(setup.groups.size()) {
    outcome.most_packed.resize(setup.groups.size());
    outcome.solving.resize(setup.groups.size());
    outcome.most_objects.resize(setup.groups.size());
  }

  void start(const Order& order) {
    std::set<Item>& held = objects_[order.group];
    for (const Item object : order.to_free)
      require(held.erase(object) == 1, "frees what is not there");
    for (const Item object : order.to_discard) {
      end_fetching(object, order.group);
      ++outcome.discarded;
    }
    const Item item = order.item;
    switch (order.action) {
      case Order::Action::run:
        require(may_run(order.group, setup_.plan.steps[item.number]), "lacks the role");
        outcome.groups_of_steps[item] = order.group;
        for (const int input : setup_.plan.steps[item.number].inputs) {
          const bool is_made =
              setup_.selection(item.configuration)[setup_.plan.objects[input].producer];
          require(held.contains({item.configuration, input}) == is_made, "runs without an input");
        }
        break;
      case Order::Action::send:
        require(held.contains(item), "sends what is not there");
        require(++in_flight_[order.group] <= setup_.limits.sends_in_flight, "sends without a slot");
        break;
      case Order::Action::receive: {
        const std::deque<Item>& wire = wires_[{order.peer, order.group}];
        require(!wire.empty() && wire.front() == item, "waits for a field that was not sent");
        break;
      }
      case Order::Action::send_ahead:
        require(held.contains(item), "sends what is not there");
        require(setup_.limits.with_room_ahead.contains(order.group) &&
                    setup_.limits.with_room_ahead.contains(order.peer),
                "sends ahead without room");
        break;
      case Order::Action::fetch:
        require(ahead_[order.peer][item].erase(order.group) == 1, "fetches what was not sent");
        if (ahead_[order.peer][item].empty()) ahead_[order.peer].erase(item);
        break;
      case Order::Action::unpack:
        require(fetched_[order.group].contains(item), "unpacks what it has not fetched");
        break;
    }
  }

  void finish(const Order& order) {
    std::set<Item>& held = objects_[order.group];
    const Item item = order.item;
    switch (order.action) {
      case Order::Action::run:
        require(steps_done_[item.configuration].insert(item.number).second, "runs a step twice");
        for (const int output : setup_.plan.steps[item.number].outputs) {
          held.insert({item.configuration, output});
        }
        break;
      case Order::Action::send:
        wires_[{order.group, order.peer}].push_back(item);
        break;
      case Order::Action::receive:
        wires_[{order.peer, order.group}].pop_front();
        --in_flight_[order.peer];
        require(held.insert(item).second, "receives a field twice");
        break;
      case Order::Action::send_ahead:
        require(ahead_[order.group][item].insert(order.peer).second, "sends a field twice");
        break;
      case Order::Action::fetch:
        fetched_[order.group].insert(item);
        break;
      case Order::Action::unpack:
        end_fetching(item, order.group);
        require(held.insert(item).second, "receives a field twice");
        ++outcome.unpacked;
        break;
    }
    outcome.most_packed[order.group] =
        std::max(outcome.most_packed[order.group],
                 ahead_[order.group].size() + fetched_[order.group].size());
    outcome.most_objects[order.group] = std::max(outcome.most_objects[order.group], held.size());
  }

  void end(const EndedConfiguration& configuration) {
    if (!configuration.is_complete) return;
    const std::vector<bool> selected = setup_.selection(configuration.number);
    for (int step = 0; step < std::ssize(selected); ++step) {
      require(steps_done_[configuration.number].contains(step) == selected[step],
              "runs other steps than those selected");
    }
    outcome.published.push_back(configuration.number);
  }

  [[nodiscard]] bool is_drained() const {
    return std::ranges::all_of(in_flight_, [](int count) { return count == 0; }) &&
           std::ranges::all_of(ahead_, [](const auto& offers) { return offers.empty(); });
  }

  Simulation::Outcome outcome;

 private:
  void end_fetching(Item object, int group) {
    require(fetched_[group].erase(object) == 1, "drops what it has not fetched");
  }

  [[nodiscard]] bool may_run(int group, const Plan::Step& step) const {
    return setup_.groups[group][step.role] ||
           (setup_.plan.units[step.unit].mobility != Mobility::none &&
            setup_.limits.takes_guests(group, setup_.groups[group], step.role));
  }

  const Simulation& setup_;
  std::vector<std::set<Item>> objects_;
  std::vector<int> in_flight_;
  std::vector<std::map<Item, std::set<int>>> ahead_;  ///< by sender: who has yet to fetch what
  std::vector<std::set<Item>> fetched_;
  std::map<std::pair<int, int>, std::deque<Item>> wires_;
  std::map<int, std::set<int>> steps_done_;
};

}  // namespace

Simulation::Outcome Simulation::run() const {
  Scheduler scheduler(plan, groups, configurations, limits, selection, chains, costs);
  Machine machine(*this);
  std::multimap<double, Order> under_way;  // by the time at which they end
  std::vector<double> durations(groups.size());
  std::map<int, SetAside> set_aside;  // by group
  std::vector<double> last_arrival(groups.size());
  std::map<std::pair<int, Item>, double> arrivals;  // by the group that fetches
  double& now = machine.outcome.elapsed;
  while (true) {
    for (const Order& order : scheduler.next_orders(now)) {
      machine.start(order);
      const auto earlier = set_aside.find(order.group);
      if (earlier != set_aside.end() && order.action == Order::Action::run &&
          order.item == earlier->second.step) {
        durations[order.group] = earlier->second.duration;
        under_way.emplace(now + earlier->second.left, order);
        set_aside.erase(earlier);
        continue;
      }
      const double time = durations[order.group] = duration(order);
      if (order.action == Order::Action::run && plan.steps[order.item.number].role == Role::solve) {
        machine.outcome.solving[order.group] += time;
      }
      double end = now + time;
      if (order.action == Order::Action::fetch) {
        double& last = last_arrival[order.group];
        arrivals[{order.group, order.item}] = last = std::max(last, now) + time;
        if (costs != nullptr) costs->learn_fetching(order.item.number, order.group, time);
        end = now;
      } else if (order.action == Order::Action::unpack) {
        end = std::max(now, arrivals.at({order.group, order.item})) + time;
      }
      under_way.emplace(end, order);
    }
    for (const EndedConfiguration& configuration : scheduler.take_ended())
      machine.end(configuration);
    if (scheduler.is_done()) break;
    const int earlier_pauses = machine.outcome.pauses;
    for (const int group : scheduler.take_groups_to_pause()) {
      if (!heeds_pause()) continue;
      const auto cut = under_way.extract(std::ranges::find_if(
          under_way, [&](const auto& entry) { return entry.second.group == group; }));
      const SetAside step{cut.mapped().item, durations[group], cut.key() - now};
      require(set_aside.emplace(group, step).second, "sets two steps aside");
      scheduler.paused(group);
      ++machine.outcome.pauses;
    }
    if (machine.outcome.pauses > earlier_pauses) continue;
    require(!under_way.empty(), "deadlock");
    const auto ended = under_way.extract(under_way.begin());
    const Order& order = ended.mapped();
    now = ended.key();
    if (order.action == Order::Action::run && fails(order.item)) {
      scheduler.failed(order.group);
    } else {
      machine.finish(order);
      if (costs != nullptr) costs->learn(order, durations[order.group]);
      scheduler.succeeded(order.group);
    }
  }
  require(under_way.empty() && machine.is_drained(), "ends with work under way");
  return machine.outcome;
}

}  // namespace modqcd::test

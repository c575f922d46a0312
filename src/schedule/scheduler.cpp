#include "schedule/scheduler.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace modqcd {
namespace {

int groups_with(Role role, const std::vector<Roles>& groups) {
  return static_cast<int>(
      std::count_if(groups.begin(), groups.end(), [&](const Roles& roles) { return roles[role]; }));
}

template <class T>
T take_front(std::deque<T>& queue) {
  T front = std::move(queue.front());
  queue.pop_front();
  return front;
}

}  // namespace

SchedulerLimits SchedulerLimits::for_groups(const Plan& plan, const std::vector<Roles>& groups) {
  // Each solver group may keep one meeting waiting for a partner; one more is being contracted.
  const int solvers = groups_with(Role::solve, groups);
  const int hosts = std::max(1, groups_with(Role::contract, groups));
  SchedulerLimits limits;
  limits.meetings = std::max(limits.meetings, (solvers + hosts - 1) / hosts + 1);
  limits.configurations_ahead = groups_with(Role::io, groups);
  // A group that runs a chain makes one configuration while its last is being stored.
  for (const Roles& roles : groups) {
    const bool runs_chain = std::ranges::any_of(
        all_roles, [&](Role role) { return roles[role] && plan.sequence_roles[role]; });
    if (runs_chain && !roles[Role::io]) limits.configurations_ahead += 2;
  }
  return limits;
}

std::optional<Role> role_of_guests(const Roles& roles) {
  if (roles[Role::hmc] || roles[Role::solve] == roles[Role::contract]) return {};
  return roles[Role::solve] ? Role::contract : Role::solve;
}

Scheduler::Scheduler(const Plan& plan, const std::vector<Roles>& groups, int configurations,
                     const SchedulerLimits& limits, StepSelection selection, int chains,
                     const CostModel* costs)
    : plan_(plan),
      configurations_(configurations),
      chains_(chains),
      limits_(limits),
      selection_(std::move(selection)),
      backlogs_(groups.size()),
      ahead_(plan, groups, limits.with_room_ahead) {
  for (const Roles& roles : groups) {
    for (const Role role : all_roles) {
      if (roles[role]) groups_by_role_[role].push_back(static_cast<int>(groups_.size()));
    }
    groups_.push_back({roles});
  }
  for (std::size_t bundle = 0; bundle < plan.bundles.size(); ++bundle) {
    const bool is_pulled = plan.bundles[bundle].is_stage || !plan.bundles[bundle].solves.empty();
    (is_pulled ? bundles_with_solves_ : bundles_without_solves_)
        .push_back(static_cast<int>(bundle));
  }
  for (int unit = 0; unit < std::ssize(plan.units); ++unit) {
    const Plan::Unit& planned = plan.units[unit];
    if (planned.role == Role::solve && planned.mobility != Mobility::none)
      preparations_.push_back(unit);
  }
  if (costs != nullptr && groups.size() > 1)
    forecast_.emplace(*costs, ahead_, groups, configurations, selection_);
}

/// Costs may hold a unit back only while some order is under way, whose report brings the next
/// chance to place it. So they cannot cause a deadlock.
std::vector<Order> Scheduler::next_orders(double now) {
  if (forecast_) forecast_->set_time(now);
  may_wait_ = true;
  std::vector<Order> orders = give_orders();
  if (std::ranges::any_of(groups_, [](const Group& group) { return group.order.has_value(); }))
    return orders;
  may_wait_ = false;
  return give_orders();
}

std::vector<Order> Scheduler::give_orders() {
  std::vector<Order> orders;
  // Repeat, since a group that takes a unit may give a group that was visited before something to
  // send, or allow the next configuration to be opened.
  for (bool changed = true; changed;) {
    changed = false;
    retire_finished();
    admit_meetings();
    if (should_open_next()) {
      open_.emplace(next_to_open_, Configuration{Dataflow(plan_, next_to_open_,
                                                          selection_(next_to_open_), backlogs_)});
      ++next_to_open_;
      changed = true;
      continue;
    }
    changed = meet_ahead();
    // Solvers go first, so that the inputs of the units that they take are sent before the groups
    // that hold those inputs begin a long step.
    for (const bool solves : {true, false}) {
      if (!solves) send_ahead();
      for (int group = 0; group < std::ssize(groups_); ++group) {
        if (groups_[group].order || groups_[group].roles[Role::solve] != solves) continue;
        if (const std::optional<Order> order = order_from_backlog(group)) {
          orders.push_back(begin_order(*order));
        } else if (pull_solve(group) || pull_preparation(group)) {
          changed = true;
        }
      }
    }
  }
  return orders;
}

Order Scheduler::begin_order(Order order) {
  if (forecast_) forecast_->started(order);
  Group& group = groups_[order.group];
  group.order = order;
  group.is_asked_to_pause = false;
  if (order.action == Order::Action::run && order.item == group.set_aside) group.set_aside.reset();
  order.to_free = std::exchange(backlogs_[order.group].to_free, {});
  order.to_discard = ahead_.take_discarded(order.group);
  return order;
}

void Scheduler::succeeded(int group) {
  const Order order = end_order(group);
  const Item item = order.item;
  switch (order.action) {
    case Order::Action::run:
      flow(item).step_done(item.number);
      if (!plan_.bundles[plan_.bundle_of(item.number)].is_stage &&
          flow(item).holds_outputs(plan_.steps[item.number].unit)) {
        awaiting_room_.insert({item.configuration, plan_.bundle_of(item.number)});
      }
      break;
    case Order::Action::send:
      flow(item).sent(item.number, group);
      backlogs_[order.peer].to_receive.push_back({item, group});
      break;
    case Order::Action::receive:
      flow(item).received(item.number, group);
      --groups_[order.peer].sends_in_flight;
      break;
    case Order::Action::send_ahead:
    case Order::Action::fetch:
    case Order::Action::unpack:
      ahead_.succeeded(order);
      break;
  }
}

std::vector<int> Scheduler::failed(int group) {
  const Item step = end_order(group).item;
  incomplete_.insert(step.configuration);
  std::vector<int> abandoned = flow(step).abandon(step.number);
  for (const int other : abandoned) {
    if (!forecast_ || other == step.number) continue;
    forecast_->given_up({step.configuration, other}, flow(step).group_of(plan_.steps[other].unit));
  }
  return abandoned;
}

Order Scheduler::end_order(int group) {
  if (forecast_) forecast_->ended(group);
  return std::exchange(groups_[group].order, {}).value();
}

void Scheduler::place(Item unit, int group) {
  if (forecast_) forecast_->placed(flow(unit), unit, group);
  flow(unit).place(unit.number, group);
}

bool Scheduler::is_over(const Dataflow& flow, int bundle) const {
  const auto all_over = [&](const std::vector<int>& units) {
    return std::all_of(units.begin(), units.end(), [&](int unit) { return flow.is_over(unit); });
  };
  return all_over(plan_.bundles[bundle].meetings) && all_over(plan_.bundles[bundle].solves);
}

/// Whether each shared input of the bundle has been made or given up.
bool Scheduler::has_shared_inputs(const Dataflow& flow, int bundle) const {
  return std::ranges::all_of(plan_.bundles[bundle].shared_inputs,
                             [&](int input) { return flow.is_settled(input); });
}

/// The next bundle of a list, if it can start.
std::optional<int> Scheduler::next_ready(const Dataflow& flow, const std::vector<int>& bundles,
                                         std::size_t next) const {
  if (next == bundles.size() || !has_shared_inputs(flow, bundles[next])) return {};
  return bundles[next];
}

bool Scheduler::has_unstarted_work(int number) const {
  const Configuration& configuration = open_.at(number);
  return configuration.next_with_solves < bundles_with_solves_.size() ||
         configuration.next_without_solves < bundles_without_solves_.size() ||
         configuration.waiting_stages > 0 ||
         (frontier_ && frontier_->bundle.configuration == number);
}

bool Scheduler::is_between_stages(const Configuration& configuration) const {
  const std::size_t next = configuration.next_with_solves;
  return next > 0 && plan_.bundles[bundles_with_solves_[next - 1]].is_continued;
}

void Scheduler::retire_finished() {
  const auto is_spent = [&](Item unit) {
    return flow(unit).is_over(unit.number) && !flow(unit).holds_outputs(unit.number);
  };
  for (Group& group : groups_) {
    std::erase_if(group.solves, is_spent);
    for (const Role role : all_roles) std::erase_if(group.meetings[role], is_spent);
  }
  std::erase_if(awaiting_room_, [&](Item bundle) { return is_over(flow(bundle), bundle.number); });
  if (frontier_ && is_over(flow(frontier_->bundle), frontier_->bundle.number)) frontier_.reset();
  ahead_.discard_unread();
  std::erase_if(open_, [](const auto& entry) { return entry.second.flow.is_finished(); });
}

void Scheduler::send_ahead() {
  ahead_.take_on(next_to_open_, [this](int configuration) {
    const auto open = open_.find(configuration);
    return open != open_.end() ? &open->second.flow : nullptr;
  });
}

std::vector<EndedConfiguration> Scheduler::take_ended() {
  std::vector<EndedConfiguration> ended;
  for (; next_to_end_ < next_to_open_ && !open_.contains(next_to_end_); ++next_to_end_) {
    ended.push_back({next_to_end_, incomplete_.erase(next_to_end_) == 0});
  }
  return ended;
}

bool Scheduler::should_open_next() const {
  const auto unstarted = std::count_if(open_.begin(), open_.end(), [&](const auto& entry) {
    return has_unstarted_work(entry.first);
  });
  return next_to_open_ < configurations_ && unstarted <= limits_.configurations_ahead;
}

/// Reserves room for meetings: first for those that solves wait on, then for bundles that need no
/// solve, such as reading the next configuration.
void Scheduler::admit_meetings() {
  std::erase_if(awaiting_room_, [&](Item bundle) { return try_to_admit(bundle); });
  for (; !waiting_stages_.empty(); waiting_stages_.pop_front()) {
    const auto open = open_.find(waiting_stages_.front().configuration);
    if (open == open_.end()) continue;
    if (!try_to_admit(waiting_stages_.front())) break;
    --open->second.waiting_stages;
  }
  for (auto& [number, configuration] : open_) {
    std::size_t& next = configuration.next_without_solves;
    while (const auto bundle = next_ready(configuration.flow, bundles_without_solves_, next)) {
      if (!try_to_admit({number, *bundle})) break;
      ++next;
    }
  }
}

/// All meetings of a bundle get their room together, or none does.
bool Scheduler::try_to_admit(Item bundle) {
  const Plan::Bundle& planned = plan_.bundles[bundle.number];
  std::vector<std::pair<int, int>> hosts;
  for (const int unit : planned.meetings) {
    if (flow(bundle).group_of(unit) || flow(bundle).is_over(unit)) continue;
    const Role role = plan_.units[unit].role;
    const auto host = plan_.units[unit].runs_in_sequence
                          ? chain_host(role, bundle.configuration)
                          : choose_host({bundle.configuration, unit});
    if (!host) return false;
    hosts.emplace_back(unit, *host);
  }
  for (const auto& [unit, host] : hosts) {
    place({bundle.configuration, unit}, host);
    groups_[host].meetings[plan_.units[unit].role].push_back({bundle.configuration, unit});
  }
  return true;
}

/// A unit of many solves, such as sequential ones, must not fill its group with their outputs.
bool Scheduler::is_held_back(Item step) const {
  const Plan::Step& planned = plan_.steps[step.number];
  return planned.role == Role::solve &&
         flow(step).steps_to_pass_on(planned.unit) >= SchedulerLimits::solves_at_once;
}

/// If several groups have the role, one with queued work gets no more, since a faster one may come
/// free first. A handover (a bundle that reads a Markov chain's new links) cannot wait for that:
/// once the chain's group has begun its next step, the links cannot leave until that step ends. A
/// stage goes to no group that has fields to send, since no room is counted for those. Loads are
/// counted apart from other meetings, since they last long and have no inputs to gather.
bool Scheduler::has_room(int group, Item meeting) const {
  const Role role = plan_.units[meeting.number].role;
  const Plan::Bundle& bundle = plan_.bundles[plan_.units[meeting.number].bundle];
  const Backlog& backlog = backlogs_[group];
  if (bundle.is_stage && !backlog.to_send.empty()) return false;
  const auto taken = std::ranges::count_if(groups_[group].meetings[role], [&](Item other) {
    return only_loads(other) == only_loads(meeting);
  });
  if (!groups_[group].roles[role]) return taken == 0;
  if (bundle.is_handover)
    return taken < std::max(limits_.meetings, limits_.configurations_ahead + 1);
  const bool has_choice = groups_by_role_[role].size() > 1;
  // A step that is held back may be waiting for this very meeting.
  const bool has_queue =
      !backlog.to_receive.empty() ||
      !std::ranges::all_of(backlog.to_run, [&](Item step) { return is_held_back(step); });
  return taken < limits_.meetings && !(has_choice && has_queue);
}

std::optional<int> Scheduler::least_loaded_host(Item meeting) const {
  const Role role = plan_.units[meeting.number].role;
  const auto load = [&](int group) {
    return std::tuple(groups_[group].order.has_value(), groups_[group].meetings[role].size());
  };
  std::optional<int> best;
  for (const int group : groups_by_role_[role]) {
    if (has_room(group, meeting) && (!best || load(group) < load(*best))) best = group;
  }
  return best;
}

/// The group that holds the state of the configuration's chain, if it has room.
std::optional<int> Scheduler::chain_host(Role role, int configuration) const {
  const std::vector<int>& hosts = groups_by_role_[role];
  if (hosts.empty()) return {};
  const int group = hosts[configuration % chains_ % hosts.size()];
  if (std::ssize(groups_[group].meetings[role]) >= limits_.meetings) return {};
  return group;
}

/// Stages that belong together follow each other, so that only one set of them keeps objects.
std::optional<Item> Scheduler::next_with_solves() const {
  const bool must_continue = std::ranges::any_of(
      open_, [&](const auto& entry) { return is_between_stages(entry.second); });
  for (const auto& [number, configuration] : open_) {
    if (must_continue && !is_between_stages(configuration)) continue;
    const auto ready =
        next_ready(configuration.flow, bundles_with_solves_, configuration.next_with_solves);
    if (ready) return Item{number, *ready};
  }
  return {};
}

void Scheduler::advance_frontier(Item bundle) {
  Configuration& configuration = open_.at(bundle.configuration);
  ++configuration.next_with_solves;
  const Plan::Bundle& planned = plan_.bundles[bundle.number];
  if (!planned.solves.empty()) frontier_ = Frontier{bundle};
  if (planned.is_stage) {
    waiting_stages_.push_back(bundle);
    ++configuration.waiting_stages;
  } else if (planned.meets_before_solving) {
    awaiting_room_.insert(bundle);
  }
}

/// Says whether a solve, or a stage without any, left the queue. One that was given up, or that is
/// a guest elsewhere, is not placed.
bool Scheduler::pull_solve(int group) {
  std::vector<Item>& held = groups_[group].solves;
  if (!groups_[group].roles[Role::solve] || std::ssize(held) >= SchedulerLimits::solves_at_once)
    return false;
  if (!held.empty() && !flow(held.back()).is_over(held.back().number)) return false;
  if (!frontier_) {
    const std::optional<Item> bundle = next_with_solves();
    if (bundle && awaits_preparer(group, *bundle)) return false;
    if (bundle) advance_frontier(*bundle);
    if (!frontier_) return bundle.has_value();
  }

  const std::vector<int>& solves = plan_.bundles[frontier_->bundle.number].solves;
  const Item unit{frontier_->bundle.configuration, solves[frontier_->next_solve]};
  if (!flow(unit).is_over(unit.number) && !flow(unit).group_of(unit.number) &&
      !leave_to_preparer(unit)) {
    if (forecast_ && may_wait_ && forecast_->is_too_slow(flow(unit), unit, group)) return false;
    place(unit, group);
    held.push_back(unit);
  }
  if (++frontier_->next_solve == solves.size()) frontier_.reset();
  return true;
}

bool Scheduler::can_send(int group) const {
  return !backlogs_[group].to_send.empty() &&
         groups_[group].sends_in_flight < limits_.sends_in_flight;
}

/// The earliest step that is ready. Under placement by cost, reading the next links comes first,
/// since it would otherwise wait behind all earlier contractions.
std::optional<Item> Scheduler::next_step(int group) const {
  const std::set<Item>& steps = backlogs_[group].to_run;
  auto step = steps.end();
  if (forecast_ && !groups_[group].roles[Role::solve]) {
    step = std::ranges::find_if(steps, [&](Item item) {
      const Plan::Step& planned = plan_.steps[item.number];
      return planned.role == Role::io && !plan_.shared_outputs(planned.unit).empty();
    });
  }
  if (step == steps.end())
    step = std::ranges::find_if(steps, [&](Item item) { return !is_held_back(item); });
  return step != steps.end() ? std::optional(*step) : std::nullopt;
}

/// Moving fields comes first, since other groups wait for that.
std::optional<Order> Scheduler::order_from_backlog(int group) {
  Backlog& backlog = backlogs_[group];
  if (can_send(group)) {
    ++groups_[group].sends_in_flight;
    const Transfer transfer = take_front(backlog.to_send);
    return Order{group, Order::Action::send, transfer.object, transfer.peer};
  }
  if (!backlog.to_receive.empty()) {
    const Transfer transfer = take_front(backlog.to_receive);
    return Order{group, Order::Action::receive, transfer.object, transfer.peer};
  }
  if (std::optional<Order> order = ahead_.take_order(group)) return order;
  const std::optional<Item> step = next_step(group);
  if (!step) return {};
  backlog.to_run.erase(*step);
  return Order{group, Order::Action::run, *step};
}

}  // namespace modqcd

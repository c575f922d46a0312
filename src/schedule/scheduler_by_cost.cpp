// The scheduler's choices that depend on costs: a meeting's host, what is done ahead of time, and
// when a load makes way for other work.
#include <algorithm>

#include "schedule/scheduler.hpp"

namespace modqcd {

/// The group for a meeting. Gives nothing if no group has room, or if it pays to wait for a group
/// that has no room yet.
std::optional<int> Scheduler::choose_host(Item meeting) const {
  const Role role = plan_.units[meeting.number].role;
  const Plan::Bundle& bundle = plan_.bundles[plan_.units[meeting.number].bundle];
  const std::optional<int> by_role = least_loaded_host(meeting);
  if (!forecast_ || !may_wait_ || bundle.is_handover) return by_role;

  if (role == Role::contract && groups_by_role_[role].size() > 1 &&
      !forecast_->may_be_guest(meeting) && !plan_.shared_outputs(meeting.number).empty())
    return host_in_turn(meeting);

  std::vector<Host> hosts;
  if (by_role) hosts.push_back({*by_role});
  for (const int group : groups_by_role_[role]) {
    if (group != by_role) hosts.push_back({group, has_room(group, meeting)});
  }
  if (const auto solver = host_as_guest(meeting)) hosts.push_back(*solver);
  if (std::ranges::none_of(hosts, &Host::has_room)) return {};
  const Host best =
      hosts.size() == 1 ? hosts.front() : forecast_->best_host(flow(meeting), meeting, hosts);
  return best.has_room ? std::optional(best.group) : std::nullopt;
}

/// For shared objects such as low modes, the contraction groups take turns with the configurations.
/// So one is free to make guesses while another loads. A group begins no such meeting while it
/// holds one for the next solve, whose guesses could then not be sent.
std::optional<int> Scheduler::host_in_turn(Item meeting) const {
  const Plan::Unit& unit = plan_.units[meeting.number];
  const std::vector<int>& hosts = groups_by_role_[unit.role];
  const int group = hosts[meeting.configuration % hosts.size()];
  const auto is_for_next_solve = [&](Item other) {
    return frontier_ &&
           frontier_->bundle == Item{other.configuration, plan_.units[other.number].bundle};
  };
  if (!has_room(group, meeting) ||
      std::ranges::any_of(groups_[group].meetings[unit.role], is_for_next_solve))
    return {};
  return group;
}

/// The solver group that could keep a meeting: one that has finished a solve of its bundle or, if
/// none has yet, any solver group.
std::optional<Host> Scheduler::host_as_guest(Item meeting) const {
  if (!forecast_->may_be_guest(meeting)) return {};
  const Role role = plan_.units[meeting.number].role;
  const Plan::Bundle& bundle = plan_.bundles[plan_.units[meeting.number].bundle];
  std::vector<int> solvers;
  for (const int unit : bundle.solves) {
    const std::optional<int> group = flow(meeting).group_of(unit);
    if (group && flow(meeting).is_over(unit)) solvers.push_back(*group);
  }
  std::optional<Host> host;
  for (const int group : solvers.empty() ? groups_by_role_[Role::solve] : solvers) {
    if (!limits_.takes_guests(group, groups_[group].roles, role)) continue;
    host = Host{group, has_room(group, meeting)};
    if (host->has_room) break;
  }
  return host;
}

/// Begins a bundle before a solver asks for it, if its solves wait for a meeting. So the starting
/// guesses for one solve are made during the solve before. Says whether it did.
bool Scheduler::meet_ahead() {
  if (!forecast_ || frontier_) return false;
  const std::optional<Item> bundle = next_with_solves();
  if (!bundle) return false;
  const Plan::Bundle& planned = plan_.bundles[bundle->number];
  const bool would_overtake = std::ranges::any_of(open_, [&](const auto& entry) {
    return entry.first < bundle->configuration &&
           entry.second.next_with_solves < bundles_with_solves_.size();
  });
  if (would_overtake || planned.is_stage || !planned.meets_before_solving) return false;
  advance_frontier(*bundle);
  return true;
}

/// Whether a solver has yet to get a shared object from this group, for an earlier configuration.
/// The group could not send it during a preparation.
bool Scheduler::owes_solvers(int group, int configuration) const {
  if (!backlogs_[group].to_send.empty()) return true;
  for (auto open = open_.begin(); open->first < configuration; ++open) {
    const Dataflow& flow = open->second.flow;
    const auto is_unplaced_solve = [&](int step) {
      return plan_.steps[step].role == Role::solve && !flow.is_step_over(step) &&
             !flow.group_of(plan_.steps[step].unit);
    };
    for (int object = 0; object < std::ssize(plan_.objects); ++object) {
      if (!plan_.objects[object].is_shared || flow.source_of(object) != group) continue;
      const auto lacks_it = [&](int solver) { return !flow.is_bound_for(object, solver); };
      if (std::ranges::any_of(groups_by_role_[Role::solve], lacks_it) &&
          std::ranges::any_of(plan_.objects[object].consumers, is_unplaced_solve))
        return true;
    }
  }
  return false;
}

/// Gives a preparation to a contraction group, if that can have it ready in time.
bool Scheduler::try_to_prepare(int group, Item unit) {
  std::vector<Item>& held = groups_[group].meetings[Role::solve];
  const Dataflow& work = flow(unit);
  if (!held.empty() || !limits_.takes_guests(group, groups_[group].roles, Role::solve) ||
      work.is_over(unit.number) || work.group_of(unit.number) ||
      !has_shared_inputs(work, plan_.units[unit.number].bundle) || !forecast_->may_be_guest(unit) ||
      !forecast_->should_prepare(work, unit, group, open_.begin()->first) ||
      owes_solvers(group, unit.configuration))
    return false;
  place(unit, group);
  held.push_back(unit);
  return true;
}

/// Gives an idle group the earliest preparation that it may take. Says whether there was one.
bool Scheduler::pull_preparation(int group) {
  if (!forecast_) return false;
  for (const auto& entry : open_) {
    for (const int preparation : preparations_) {
      if (try_to_prepare(group, {entry.first, preparation})) return true;
    }
  }
  return false;
}

/// Even a solver that has nothing else to do may have its low modes sooner from many ranks that
/// read in parallel. Says whether another group has taken the unit.
bool Scheduler::leave_to_preparer(Item unit) {
  return forecast_ && std::ranges::binary_search(preparations_, unit.number) &&
         std::ranges::any_of(groups_by_role_[Role::contract],
                             [&](int group) { return try_to_prepare(group, unit); });
}

/// A solver that finds an earlier configuration still being prepared elsewhere does not begin to
/// prepare a later one, if the earlier will soon be ready.
bool Scheduler::awaits_preparer(int solver, Item bundle) const {
  const std::vector<int>& units = plan_.bundles[bundle.number].solves;
  if (!forecast_ || !may_wait_ || units.empty() ||
      !std::ranges::binary_search(preparations_, units.front()))
    return false;
  return std::ranges::any_of(groups_by_role_[Role::contract], [&](int group) {
    const std::vector<Item>& guests = groups_[group].meetings[Role::solve];
    return !guests.empty() && guests.front().configuration < bundle.configuration &&
           forecast_->should_wait_for(group, flow(bundle), {bundle.configuration, units.front()},
                                      solver);
  });
}

/// Whether a unit is a *load*: a bundle of its own that only reads stored shared objects back.
bool Scheduler::only_loads(Item unit) const {
  return forecast_ && forecast_->only_loads(unit);
}

/// A group sets one step aside at a time, and only for an order that it would have been given
/// first. So each pause is followed by progress.
std::vector<int> Scheduler::take_groups_to_pause() {
  std::vector<int> asked;
  for (int number = 0; number < std::ssize(groups_); ++number) {
    Group& group = groups_[number];
    if (!group.order || group.order->action != Order::Action::run || group.roles[Role::solve] ||
        group.is_asked_to_pause || group.set_aside)
      continue;
    const Item step = group.order->item;
    if (!only_loads({step.configuration, plan_.steps[step.number].unit})) continue;
    const std::optional<Item> next = next_step(number);
    group.is_asked_to_pause = can_send(number) || ahead_.has_to_send(number) ||
                              !backlogs_[number].to_receive.empty() || (next && *next < step);
    if (group.is_asked_to_pause) asked.push_back(number);
  }
  return asked;
}

void Scheduler::paused(int group) {
  const Item step = groups_[group].order.value().item;
  forecast_->paused(group, step);
  end_order(group);
  groups_[group].set_aside = step;
  backlogs_[group].to_run.insert(step);
}

}  // namespace modqcd

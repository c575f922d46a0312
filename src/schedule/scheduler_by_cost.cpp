// The scheduler's choices that depend on costs: a meeting's host, and what is done ahead of time.
#include <algorithm>

#include "schedule/scheduler.hpp"

namespace modqcd {

/// Nothing if no group has room, or if it pays to wait for one that has none.
std::optional<int> Scheduler::choose_host(Item meeting) const {
  const Role role = plan_.units[meeting.number].role;
  const Plan::Bundle& bundle = plan_.bundles[plan_.units[meeting.number].bundle];
  const std::optional<int> by_role = least_loaded_host(role, bundle);
  if (!forecast_ || !may_wait_ || bundle.is_handover) return by_role;

  if (role == Role::contract && groups_by_role_[role].size() > 1 &&
      !plan_.shared_outputs(meeting.number).empty())
    return host_in_turn(meeting);

  std::vector<Host> hosts;
  if (by_role) hosts.push_back({*by_role});
  for (const int group : groups_by_role_[role]) {
    if (group != by_role) hosts.push_back({group, has_room(group, role, bundle)});
  }
  if (const auto solver = host_as_guest(meeting)) hosts.push_back(*solver);
  if (std::ranges::none_of(hosts, &Host::has_room)) return {};
  const Host best =
      hosts.size() == 1 ? hosts.front() : forecast_->best_host(flow(meeting), meeting, hosts);
  return best.has_room ? std::optional(best.group) : std::nullopt;
}

/// For shared objects such as low modes, the contraction groups take turns with the configurations.
/// So one is free to make guesses while another loads. None begins while it has the guesses for the
/// next solve, which could then not leave.
std::optional<int> Scheduler::host_in_turn(Item meeting) const {
  const Plan::Unit& unit = plan_.units[meeting.number];
  const std::vector<int>& hosts = groups_by_role_[unit.role];
  const int group = hosts[meeting.configuration % hosts.size()];
  const auto is_for_next_solve = [&](Item other) {
    return frontier_ &&
           frontier_->bundle == Item{other.configuration, plan_.units[other.number].bundle};
  };
  if (!has_room(group, unit.role, plan_.bundles[unit.bundle]) ||
      std::ranges::any_of(groups_[group].meetings[unit.role], is_for_next_solve))
    return {};
  return group;
}

/// The solver group that could keep a meeting: one that has solved for it, or before that any.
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
    host = Host{group, has_room(group, role, bundle)};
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

/// An idle contraction group takes the first preparation that it can have ready in time.
bool Scheduler::pull_preparation(int group) {
  std::vector<Item>& held = groups_[group].meetings[Role::solve];
  if (!forecast_ || !held.empty() ||
      !limits_.takes_guests(group, groups_[group].roles, Role::solve))
    return false;
  for (const auto& [number, configuration] : open_) {
    const Dataflow& flow = configuration.flow;
    for (const int preparation : preparations_) {
      const Item unit{number, preparation};
      if (flow.is_over(preparation) || flow.group_of(preparation) ||
          !has_shared_inputs(flow, plan_.units[preparation].bundle) ||
          !forecast_->may_be_guest(unit) ||
          !forecast_->should_prepare(flow, unit, group, open_.begin()->first) ||
          owes_solvers(group, number))
        continue;
      place(unit, group);
      held.push_back(unit);
      return true;
    }
  }
  return false;
}

}  // namespace modqcd

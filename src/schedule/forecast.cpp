#include "schedule/forecast.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <set>
#include <tuple>
#include <utility>

namespace modqcd {
namespace {

/// Whether a solve of its own bundle reads what a meeting makes.
bool feeds_solves(const Plan& plan, int meeting) {
  const auto is_own_solve = [&](int step) {
    return plan.steps[step].role == Role::solve &&
           plan.bundle_of(step) == plan.units[meeting].bundle;
  };
  return std::ranges::any_of(plan.units[meeting].steps, [&](int step) {
    return std::ranges::any_of(plan.steps[step].outputs, [&](int output) {
      return std::ranges::any_of(plan.objects[output].consumers, is_own_solve);
    });
  });
}

}  // namespace

Forecast::Forecast(const CostModel& model, const SendingAhead& ahead,
                   const std::vector<Roles>& groups, int configurations,
                   const StepSelection& selection)
    : model_(model),
      ahead_(ahead),
      plan_(model.job().plan),
      unplaced_(configurations, Tally(model.activities())),
      all_unplaced_(model.activities()) {
  for (const Roles& roles : groups) {
    if (roles[Role::solve]) solvers_.push_back(static_cast<int>(groups_.size()));
    groups_.push_back({roles, Tally(model.activities())});
  }
  for (int configuration = 0; configuration < configurations; ++configuration) {
    const std::vector<bool> selected = selection(configuration);
    for (int step = 0; step < std::ssize(selected); ++step) {
      if (!selected[step]) continue;
      const int activity = model.activity_of({configuration, step});
      ++unplaced_[configuration][activity];
      ++all_unplaced_[activity];
    }
  }
}

void Forecast::placed(const Dataflow& flow, Item unit, int group) {
  const Tally steps = steps_left(flow, unit);
  for (std::size_t activity = 0; activity < steps.size(); ++activity) {
    unplaced_[unit.configuration][activity] -= steps[activity];
    all_unplaced_[activity] -= steps[activity];
    groups_[group].queued[activity] += steps[activity];
  }
}

void Forecast::started(const Order& order) {
  Group& group = groups_[order.group];
  if (order.action == Order::Action::run && order.item == group.set_aside) {
    group.set_aside.reset();
    group.order_end = now_ + std::exchange(group.seconds_set_aside, 0);
    return;
  }
  group.order_end = now_ + model_.seconds(order);
  if (order.action == Order::Action::run) --group.queued[model_.activity_of(order.item)];
}

void Forecast::paused(int group, Item step) {
  groups_[group].set_aside = step;
  groups_[group].seconds_set_aside = std::max(0.0, groups_[group].order_end - now_);
}

void Forecast::given_up(Item step, std::optional<int> group) {
  const int activity = model_.activity_of(step);
  if (group) {
    --groups_[*group].queued[activity];
  } else {
    --unplaced_[step.configuration][activity];
    --all_unplaced_[activity];
  }
}

bool Forecast::may_be_guest(Item unit) const {
  const Plan::Unit& planned = plan_.units[unit.number];
  if (planned.mobility != Mobility::when_loading) return planned.mobility == Mobility::always;
  return std::ranges::all_of(planned.steps, [&](int number) {
    const Item step{unit.configuration, number};
    return model_.only_loads(step) ||
           model_.task_of(model_.activity_of(step)).mobility != Mobility::when_loading;
  });
}

bool Forecast::only_loads(Item unit) const {
  const Plan::Unit& planned = plan_.units[unit.number];
  const Plan::Bundle& bundle = plan_.bundles[planned.bundle];
  return bundle.solves.size() + bundle.meetings.size() == 1 && planned.steps.size() == 1 &&
         !bundle.is_stage && model_.only_loads({unit.configuration, planned.steps.front()});
}

/// The job ends when the solvers have finished, or when the meeting has if that is later. The
/// solvers lose the time to send the meeting's inputs, or to run the meeting if they host it. They
/// also wait for the host's queue if the host has no room, or if their solves read the meeting's
/// outputs.
Host Forecast::best_host(const Dataflow& flow, Item meeting, const std::vector<Host>& hosts) const {
  const Tally steps = steps_left(flow, meeting);
  const double solves_end = until_solved(all_unplaced_, solvers_);
  const double inputs_made = until_inputs_are_made(flow, meeting);
  const Plan::Bundle& bundle = plan_.bundles[plan_.units[meeting.number].bundle];
  const bool is_awaited = bundle.meets_before_solving && feeds_solves(plan_, meeting.number);
  const auto outlook = [&](const Host& host) {
    const Delivery inputs = delivery(flow, meeting, host.group);
    const double work = inputs.receiving + seconds(steps, host.group);
    const double queue = until_free(host.group);
    const double start = std::max(queue, inputs_made);
    const double meeting_end = start + work;
    // A solver's own queue is no loss to it, unless outputs wait for the room.
    const bool stalls = !host.has_room && (!groups_[host.group].roles[Role::solve] ||
                                           !bundle.solves.empty() || bundle.is_stage);
    const double lost = inputs.sending_by_solvers + (is_awaited || stalls ? queue : 0) +
                        (is_awaited || groups_[host.group].roles[Role::solve]
                             ? work
                             : wait_for_links(host.group, meeting.configuration,
                                              start + inputs.receiving, meeting_end));
    const double job_end =
        std::max(solves_end + lost / static_cast<double>(solvers_.size()), meeting_end);
    return std::tuple(job_end, !host.has_room, meeting_end);
  };
  std::vector<decltype(outlook(Host{}))> outlooks(hosts.size());
  std::ranges::transform(hosts, outlooks.begin(), outlook);
  return hosts[std::ranges::min_element(outlooks) - outlooks.begin()];
}

/// A slow group may take as long for a solve as the faster groups need for all remaining solves.
/// That does not hold for a unit that makes a shared object, since the faster groups wait for it.
bool Forecast::is_too_slow(const Dataflow& flow, Item unit, int group) const {
  const Tally steps = steps_left(flow, unit);
  const double here = seconds(steps, group);
  std::vector<int> faster;
  double elsewhere = std::numeric_limits<double>::infinity();
  for (const int solver : solvers_) {
    const double there = seconds(steps, solver);
    if (there >= here) continue;
    faster.push_back(solver);
    elsewhere = std::min(elsewhere, until_free(solver) + there);
  }
  if (here <= elsewhere) return false;
  return !plan_.shared_outputs(unit.number).empty() || here > until_solved(all_unplaced_, faster);
}

/// The preparation's outputs must reach the solvers sooner than these could make them, which would
/// be after their work on the earlier configurations.
bool Forecast::should_prepare(const Dataflow& flow, Item unit, int group, int first_open) const {
  Tally earlier(model_.activities());
  for (int configuration = first_open; configuration < unit.configuration; ++configuration) {
    std::ranges::transform(earlier, unplaced_[configuration], earlier.begin(), std::plus{});
  }
  if (!only_loads(unit) && is_needed_for(earlier, group)) return false;

  const Tally steps = steps_left(flow, unit);
  const int solver = std::ranges::min(solvers_, {}, [&](int s) { return seconds(steps, s); });
  double sending = 0;
  for (const int object : plan_.shared_outputs(unit.number)) {
    sending += model_.seconds_to_send(object, group);
    if (ahead_.serves(object, group, solver)) sending += model_.seconds_to_fetch(object, solver);
  }
  const double saved = saved_by_receiving(flow, unit, group, solver);
  const double ready = until_free(group) + seconds(steps, group) + sending;
  return saved > 0 && ready < until_solved(earlier, solvers_) + saved;
}

bool Forecast::should_wait_for(int group, const Dataflow& flow, Item unit, int solver) const {
  return until_free(group) < saved_by_receiving(flow, unit, group, solver);
}

/// The time that a solver saves by receiving a preparation's outputs instead of making them.
double Forecast::saved_by_receiving(const Dataflow& flow, Item unit, int from, int solver) const {
  double saved = seconds(steps_left(flow, unit), solver);
  for (const int object : plan_.shared_outputs(unit.number)) {
    saved -= ahead_.serves(object, from, solver) ? model_.seconds_to_unpack(object, solver)
                                                 : model_.seconds_to_receive(object, solver);
  }
  return saved;
}

void Forecast::count_steps_left(const Dataflow& flow, Item unit, Tally& tally) const {
  for (const int step : plan_.units[unit.number].steps) {
    if (!flow.is_step_over(step)) ++tally[model_.activity_of({unit.configuration, step})];
  }
}

Forecast::Tally Forecast::steps_left(const Dataflow& flow, Item unit) const {
  Tally tally(model_.activities());
  count_steps_left(flow, unit, tally);
  return tally;
}

double Forecast::seconds(const Tally& steps, int group) const {
  double sum = 0;
  for (int activity = 0; activity < std::ssize(steps); ++activity) {
    sum += steps[activity] * model_.seconds(activity, group);
  }
  return sum;
}

double Forecast::until_free(int group) const {
  const Group& own = groups_[group];
  return std::max(0.0, own.order_end - now_) + own.seconds_set_aside + seconds(own.queued, group);
}

/// Of these steps, those of the role `solve` are shared out so that all groups end together. If
/// group g is free after b_g and would take W_g for all, that is at the T with Σ (T - b_g)/W_g = 1.
double Forecast::until_solved(const Tally& steps, const std::vector<int>& solvers) const {
  Tally solves = steps;
  for (int activity = 0; activity < std::ssize(solves); ++activity) {
    if (model_.task_of(activity).role != Role::solve) solves[activity] = 0;
  }
  double latest = 0;
  double shares = 1;
  double rate = 0;
  for (const int group : solvers) {
    const double busy = until_free(group);
    latest = std::max(latest, busy);
    if (const double alone = seconds(solves, group); alone > 0) {
      shares += busy / alone;
      rate += 1 / alone;
    }
  }
  return rate > 0 ? std::max(latest, shares / rate) : latest;
}

double Forecast::until_inputs_are_made(const Dataflow& flow, Item meeting) const {
  double latest = 0;
  std::optional<Tally> unplaced;
  for (const int unit : plan_.bundles[plan_.units[meeting.number].bundle].solves) {
    if (flow.is_over(unit)) continue;
    if (const auto group = flow.group_of(unit)) {
      latest = std::max(latest, until_free(*group));
    } else {
      if (!unplaced) unplaced.emplace(model_.activities());
      count_steps_left(flow, {meeting.configuration, unit}, *unplaced);
    }
  }
  return unplaced ? std::max(latest, until_solved(*unplaced, solvers_)) : latest;
}

/// The time that all solvers together wait for links, if this I/O group is busy from `start` to
/// `end` and so cannot send the next configuration when they finish one. `configuration` is the
/// earliest to consider.
double Forecast::wait_for_links(int group, int configuration, double start, double end) const {
  const auto reads = [](const Group& any) { return any.roles[Role::io]; };
  if (!reads(groups_[group])) return 0;
  const double share = static_cast<double>(solvers_.size()) /
                       static_cast<double>(std::ranges::count_if(groups_, reads));
  Tally steps(model_.activities());
  for (double previous = -1; configuration + 1 < std::ssize(unplaced_); ++configuration) {
    std::ranges::transform(steps, unplaced_[configuration], steps.begin(), std::plus{});
    const double finished = until_solved(steps, solvers_);
    if (finished > start) return share * std::max(0.0, end - finished);
    if (finished == std::exchange(previous, finished)) break;  // no solves follow
  }
  return 0;
}

/// A shared object is sent once for all its readers in the group, so they share the cost. A group
/// that is far slower than a solver would get few of those readers. A solve that has not been
/// placed yet is equally likely to run in any solver group.
Forecast::Delivery Forecast::delivery(const Dataflow& flow, Item unit, int group) const {
  const int meeting = unit.number;
  std::set<int> inputs(plan_.units[meeting].kept.begin(), plan_.units[meeting].kept.end());
  for (const int step : plan_.units[meeting].steps) {
    if (flow.is_step_over(step)) continue;
    inputs.insert(plan_.steps[step].inputs.begin(), plan_.steps[step].inputs.end());
  }
  const Tally steps = steps_left(flow, unit);
  const double here = seconds(steps, group);
  const double on_solver = seconds(steps, solvers_.front());
  const double part_of_readers = here > on_solver ? on_solver / here : 1;
  Delivery delivery;
  for (const int input : inputs) {
    const Plan::Object& object = plan_.objects[input];
    const Plan::Step& maker = plan_.steps[object.producer];
    if (maker.unit == meeting || flow.is_bound_for(input, group)) continue;
    double share =
        object.is_shared
            ? 1 / std::max(1.0, part_of_readers * static_cast<double>(object.consumers.size()))
            : 1;
    std::optional<int> source = flow.source_of(input);
    if (!source && maker.role == Role::solve) {
      source = solvers_.front();
      if (groups_[group].roles[Role::solve]) share -= share / static_cast<double>(solvers_.size());
    }
    delivery.receiving += share * model_.seconds_to_receive(input, group);
    if (source && groups_[*source].roles[Role::solve]) {
      delivery.sending_by_solvers += share * model_.seconds_to_send(input, *source);
    }
  }
  return delivery;
}

/// Whether one of the steps can run in no other group, so that a long preparation would hold it up.
/// A load would not, since it can pause.
bool Forecast::is_needed_for(const Tally& steps, int group) const {
  for (int activity = 0; activity < std::ssize(steps); ++activity) {
    const TaskDeclaration& task = model_.task_of(activity);
    if (steps[activity] == 0 || !task.role || task.mobility == Mobility::always) continue;
    const auto has_role = [&](const Group& other) { return other.roles[*task.role]; };
    if (has_role(groups_[group]) && std::ranges::count_if(groups_, has_role) == 1) return true;
  }
  return false;
}

}  // namespace modqcd

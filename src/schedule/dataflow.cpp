#include "schedule/dataflow.hpp"

#include <algorithm>

namespace modqcd {

Dataflow::Dataflow(const Plan& plan, int configuration, const std::vector<bool>& steps_to_run,
                   std::vector<Backlog>& backlogs)
    : plan_(plan),
      configuration_(configuration),
      backlogs_(backlogs),
      steps_(plan.steps.size()),
      units_(plan.units.size()),
      objects_(plan.objects.size()) {
  for (std::size_t number = 0; number < plan.steps.size(); ++number) {
    steps_[number].is_over = !steps_to_run[number];
    const Plan::Step& step = plan.steps[number];
    for (const int output : step.outputs) objects_[output].is_left_out = !steps_to_run[number];
    if (!steps_to_run[number]) continue;
    ++steps_left_;
    ++units_[step.unit].steps_left;
    for (const int input : step.inputs) ++objects_[input].unplaced_readers;
  }
  for (std::size_t number = 0; number < plan.objects.size(); ++number) {
    const Plan::Object& planned = plan.objects[number];
    const auto reads_it_later = [&](int step) {
      return steps_to_run[step] && plan.bundle_of(step) > plan.bundle_of(planned.producer);
    };
    ObjectState& object = objects_[number];
    if (!planned.keeper || object.is_left_out) continue;
    if (std::ranges::none_of(planned.consumers, reads_it_later)) continue;
    object.keeper = planned.keeper;
    object.awaits_keeper = true;
    ++object.unplaced_readers;
    ++steps_left_;
    ++units_[*planned.keeper].steps_left;
  }
}

void Dataflow::place(int unit, int group) {
  units_[unit].group = group;
  for (const int object : plan_.units[unit].kept) {
    if (!objects_[object].awaits_keeper) continue;
    add_reader(object, group);
    if (copy_in(group, object).is_present) end_wait_for_keeper(object);
  }
  for (const int step : plan_.units[unit].steps) {
    if (steps_[step].is_over) continue;
    for (const int input : plan_.steps[step].inputs) {
      if (objects_[input].is_left_out) continue;
      add_reader(input, group);
      if (!copy_in(group, input).is_present) ++steps_[step].missing_inputs;
    }
    if (steps_[step].missing_inputs == 0) backlogs_[group].to_run.insert({configuration_, step});
  }
}

void Dataflow::step_done(int step) {
  const int group = group_of(plan_.steps[step].unit).value();
  close(step);
  for (const int output : plan_.steps[step].outputs) {
    objects_[output].holder = group;
    arrive(output, group);
  }
}

std::vector<int> Dataflow::abandon(int step) {
  std::vector<int> abandoned{step};
  close(step);
  for (std::size_t next = 0; next < abandoned.size(); ++next) {
    for (const int output : plan_.steps[abandoned[next]].outputs) {
      if (objects_[output].awaits_keeper) end_wait_for_keeper(output);
      for (const int consumer : plan_.objects[output].consumers) {
        if (steps_[consumer].is_over) continue;
        close(consumer);
        abandoned.push_back(consumer);
      }
    }
  }
  return abandoned;
}

void Dataflow::sent(int object, int from) {
  --copy_in(from, object).sends;
  free_unneeded(object);
}

void Dataflow::received(int object, int group) {
  --transfers_;
  arrive(object, group);
}

void Dataflow::send_ahead(int object, int group) {
  copy_in(group, object).is_coming = true;
  ++copy_in(objects_[object].holder.value(), object).sends;
  ++transfers_;
}

void Dataflow::discarded(int object, int group) {
  --transfers_;
  copy_in(group, object).is_coming = false;
}

bool Dataflow::is_awaited(int object, int group) const {
  return std::ranges::any_of(objects_[object].copies, [&](const Copy& copy) {
    return copy.group == group && copy.readers > 0;
  });
}

std::optional<int> Dataflow::source_of(int object) const {
  const ObjectState& state = objects_[object];
  if (state.keeper && group_of(*state.keeper)) return group_of(*state.keeper);
  return group_of(plan_.steps[plan_.objects[object].producer].unit);
}

bool Dataflow::is_bound_for(int object, int group) const {
  return source_of(object) == group ||
         std::ranges::any_of(objects_[object].copies, [&](const Copy& copy) {
           return copy.group == group && (copy.is_present || copy.is_coming || copy.readers > 0);
         });
}

bool Dataflow::holds_outputs(int unit) const {
  return std::ranges::any_of(plan_.units[unit].steps, [&](int step) {
    return std::ranges::any_of(plan_.steps[step].outputs,
                               [&](int output) { return has_yet_to_leave(output); });
  });
}

int Dataflow::steps_to_pass_on(int unit) const {
  const auto waits = [&](int output) {
    return has_yet_to_leave(output) && plan_.is_only_passed_on(output);
  };
  return static_cast<int>(std::ranges::count_if(plan_.units[unit].steps, [&](int step) {
    return std::ranges::any_of(plan_.steps[step].outputs, waits);
  }));
}

bool Dataflow::has_yet_to_leave(int object) const {
  const ObjectState& state = objects_[object];
  if (plan_.objects[object].is_shared || !state.holder) return false;
  if (state.keeper ? !group_of(*state.keeper) : state.unplaced_readers > 0) return true;
  return std::ranges::any_of(state.copies, [&](const Copy& copy) {
    return copy.sends > 0 && !(state.keeper && copy.group == state.holder);
  });
}

Dataflow::Copy& Dataflow::copy_in(int group, int object) {
  std::vector<Copy>& copies = objects_[object].copies;
  for (Copy& copy : copies) {
    if (copy.group == group) return copy;
  }
  return copies.emplace_back(Copy{group});
}

void Dataflow::add_reader(int object, int group) {
  ++copy_in(group, object).readers;
  --objects_[object].unplaced_readers;
  serve(object);
  free_unneeded(object);
}

void Dataflow::drop_reader(int object, int unit) {
  const std::optional<int> group = group_of(unit);
  --(group ? copy_in(*group, object).readers : objects_[object].unplaced_readers);
  free_unneeded(object);
}

/// Has the holder send the object to the groups that wait for it.
void Dataflow::serve(int object) {
  ObjectState& state = objects_[object];
  if (!state.holder) return;
  Copy& original = copy_in(*state.holder, object);
  if (!original.is_present) return;
  for (Copy& copy : state.copies) {
    if (copy.readers == 0 || copy.is_present || copy.is_coming) continue;
    copy.is_coming = true;
    ++original.sends;
    ++transfers_;
    backlogs_[original.group].to_send.push_back({{configuration_, object}, copy.group});
  }
  if (state.keeper && group_of(*state.keeper)) state.holder = group_of(*state.keeper);
}

void Dataflow::arrive(int object, int group) {
  Copy& copy = copy_in(group, object);
  copy.is_present = true;
  copy.is_coming = false;
  for (const int step : plan_.objects[object].consumers) {
    if (steps_[step].is_over || group_of(plan_.steps[step].unit) != group) continue;
    if (--steps_[step].missing_inputs == 0) backlogs_[group].to_run.insert({configuration_, step});
  }
  serve(object);
  const ObjectState& state = objects_[object];
  if (state.awaits_keeper && group_of(*state.keeper) == group) end_wait_for_keeper(object);
  free_unneeded(object);
}

void Dataflow::close(int step) {
  const int unit = plan_.steps[step].unit;
  steps_[step].is_over = true;
  count_off(unit);
  if (const auto group = group_of(unit)) backlogs_[*group].to_run.erase({configuration_, step});
  for (const int input : plan_.steps[step].inputs) {
    if (!objects_[input].is_left_out) drop_reader(input, unit);
  }
}

void Dataflow::end_wait_for_keeper(int object) {
  ObjectState& state = objects_[object];
  state.awaits_keeper = false;
  count_off(*state.keeper);
  drop_reader(object, *state.keeper);
}

void Dataflow::count_off(int unit) {
  --units_[unit].steps_left;
  --steps_left_;
}

/// While readers are still to be placed, all copies stay, or the holder's alone if there is a
/// keeper.
void Dataflow::free_unneeded(int object) {
  ObjectState& state = objects_[object];
  for (Copy& copy : state.copies) {
    if (!copy.is_present || copy.readers > 0 || copy.sends > 0) continue;
    if (state.unplaced_readers > 0 && (!state.keeper || copy.group == state.holder)) continue;
    copy.is_present = false;
    backlogs_[copy.group].to_free.push_back({configuration_, object});
  }
}

}  // namespace modqcd

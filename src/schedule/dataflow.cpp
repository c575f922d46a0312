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
}

void Dataflow::place(int unit, int group) {
  units_[unit].group = group;
  for (const int step : plan_.units[unit].steps) {
    if (steps_[step].is_over) continue;
    for (const int input : plan_.steps[step].inputs) {
      ObjectState& object = objects_[input];
      if (object.is_left_out) continue;
      const std::size_t copies_before = object.copies.size();
      Copy& copy = copy_in(group, input);
      ++copy.readers;
      --object.unplaced_readers;
      if (!copy.is_present) ++steps_[step].missing_inputs;
      if (object.maker && object.copies.size() > copies_before) {
        request(input, *object.maker, group);
      }
      free_unneeded(input);
    }
    if (steps_[step].missing_inputs == 0) backlogs_[group].to_run.insert({configuration_, step});
  }
}

void Dataflow::step_done(int step) {
  const int group = group_of(plan_.steps[step].unit).value();
  close(step);
  for (const int output : plan_.steps[step].outputs) {
    objects_[output].maker = group;
    copy_in(group, output);
    for (const Copy& copy : objects_[output].copies) {
      if (copy.group != group && copy.readers > 0) request(output, group, copy.group);
    }
    arrive(output, group);
  }
}

std::vector<int> Dataflow::abandon(int step) {
  std::vector<int> abandoned{step};
  close(step);
  for (std::size_t next = 0; next < abandoned.size(); ++next) {
    for (const int output : plan_.steps[abandoned[next]].outputs) {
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

bool Dataflow::holds_outputs(int unit) const {
  const auto is_sending = [](const Copy& copy) { return copy.sends > 0; };
  for (const int step : plan_.units[unit].steps) {
    for (const int output : plan_.steps[step].outputs) {
      const ObjectState& object = objects_[output];
      if (plan_.objects[output].is_shared || !object.maker) continue;
      if (object.unplaced_readers > 0) return true;
      if (std::any_of(object.copies.begin(), object.copies.end(), is_sending)) return true;
    }
  }
  return false;
}

Dataflow::Copy& Dataflow::copy_in(int group, int object) {
  std::vector<Copy>& copies = objects_[object].copies;
  for (Copy& copy : copies) {
    if (copy.group == group) return copy;
  }
  return copies.emplace_back(Copy{group});
}

void Dataflow::request(int object, int from, int to) {
  ++copy_in(from, object).sends;
  ++transfers_;
  backlogs_[from].to_send.push_back({{configuration_, object}, to});
}

void Dataflow::arrive(int object, int group) {
  copy_in(group, object).is_present = true;
  for (const int step : plan_.objects[object].consumers) {
    if (steps_[step].is_over || group_of(plan_.steps[step].unit) != group) continue;
    if (--steps_[step].missing_inputs == 0) backlogs_[group].to_run.insert({configuration_, step});
  }
  free_unneeded(object);
}

void Dataflow::close(int step) {
  UnitState& unit = units_[plan_.steps[step].unit];
  steps_[step].is_over = true;
  --unit.steps_left;
  --steps_left_;
  if (unit.group) backlogs_[*unit.group].to_run.erase({configuration_, step});
  for (const int input : plan_.steps[step].inputs) {
    if (objects_[input].is_left_out) continue;
    --(unit.group ? copy_in(*unit.group, input).readers : objects_[input].unplaced_readers);
    free_unneeded(input);
  }
}

void Dataflow::free_unneeded(int object) {
  if (objects_[object].unplaced_readers > 0) return;
  for (Copy& copy : objects_[object].copies) {
    if (!copy.is_present || copy.readers > 0 || copy.sends > 0) continue;
    copy.is_present = false;
    backlogs_[copy.group].to_free.push_back({configuration_, object});
  }
}

}  // namespace modqcd

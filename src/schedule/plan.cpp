#include "schedule/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/errors.hpp"
#include "schedule/stages.hpp"
#include "schedule/step_sets.hpp"
#include "tasks/ensemble.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {
namespace {

template <class T>
int count(const std::vector<T>& items) {
  return static_cast<int>(items.size());
}

/// Appends a step whose inputs are known, and gives it its outputs. Returns its number.
int append_step(Plan::Step step, const TaskDeclaration& declaration, Plan& plan) {
  const int number = count(plan.steps);
  for (const int input : step.inputs) plan.objects[input].consumers.push_back(number);
  const bool is_shared = declaration.shares_outputs && declaration.role;
  for (int output = 0; output < count(declaration.outputs); ++output) {
    step.outputs.push_back(count(plan.objects));
    plan.objects.push_back({number, output, is_shared});
  }
  plan.steps.push_back(std::move(step));
  return number;
}

/// Walks from the measurements to all that they need, adding steps and objects to a plan.
class Expansion {
 public:
  Expansion(const TaskGraph& graph, Plan& plan) : graph_(graph), plan_(plan) {}

  /// A step of a task without a role is added anew for each step that reads it.
  int add_step(int task, int index, Role reader_role) {
    const TaskGraph::Entry& entry = graph_[task];
    const std::pair key(task, index);
    if (const auto known = steps_.find(key); known != steps_.end()) return known->second;
    if (!unfinished_.insert(key).second) {
      throw InputError(fmt::format("task '{}' needs its own output", entry.name));
    }
    Plan::Step step{task, index, entry.declaration.role.value_or(reader_role)};
    for (const ObjectName& input : entry.task->inputs(index)) {
      const int producer = add_step(producer_of(input, entry.name), input.index, step.role);
      step.inputs.push_back(plan_.steps[producer].outputs[input.output]);
    }
    unfinished_.erase(key);

    const int number = append_step(std::move(step), entry.declaration, plan_);
    if (entry.declaration.role) steps_[key] = number;
    return number;
  }

 private:
  [[nodiscard]] int producer_of(const ObjectName& object, const std::string& reader) const {
    const auto task = graph_.find(object.task);
    if (!task || object.index < 0 || object.index >= graph_[*task].declaration.steps ||
        object.output < 0 || object.output >= count(graph_[*task].declaration.outputs)) {
      throw InputError(
          fmt::format("task '{}' reads output {} of step {} of '{}', which no task makes", reader,
                      object.output, object.index, object.task));
    }
    return *task;
  }

  const TaskGraph& graph_;
  Plan& plan_;
  std::map<std::pair<int, int>, int> steps_;
  std::set<std::pair<int, int>> unfinished_;
};

/// Puts a solver step into one unit with the solver steps that it depends on, even by way of steps
/// of other roles. So no solver group ever waits for a solve that no group has taken yet.
void join_upstream_solves(const Plan& plan, int solve, int step, StepSets& units) {
  for (const int input : plan.steps[step].inputs) {
    const Plan::Object& object = plan.objects[input];
    if (object.is_shared) continue;
    if (plan.steps[object.producer].role == Role::solve) {
      units.join(solve, object.producer);
    } else {
      join_upstream_solves(plan, solve, object.producer, units);
    }
  }
}

bool shares_outputs(const Plan& plan, int step) {
  const auto& outputs = plan.steps[step].outputs;
  return !outputs.empty() && plan.objects[outputs.front()].is_shared;
}

/// Lists the bundles that make shared objects, each by one of its steps. A bundle comes after those
/// whose shared objects it reads. If two read each other's, check_objects reports the error.
std::vector<int> sharing_bundles_in_order(const Plan& plan, const std::vector<StagePlace>& places) {
  std::map<int, std::vector<int>> makers;
  for (const Plan::Object& object : plan.objects) {
    if (!object.is_shared) continue;
    for (const int consumer : object.consumers) {
      makers[places[consumer].first_step].push_back(object.producer);
    }
  }
  std::vector<int> order;
  std::set<int> reached;
  const std::function<void(int)> add = [&](int step) {
    if (!reached.insert(places[step].first_step).second) return;
    for (const int maker : makers[places[step].first_step]) add(maker);
    order.push_back(step);
  };
  for (int step = 0; step < count(plan.steps); ++step) {
    if (shares_outputs(plan, step)) add(step);
  }
  return order;
}

/// Gives each step's bundle. Those that run in sequence come first, so that nothing on an earlier
/// configuration holds them back, and then those that make shared objects.
std::vector<int> number_bundles(Plan& plan, const TaskGraph& graph) {
  const std::vector<StagePlace> places = cut_into_stages(plan, graph);
  std::vector<std::optional<int>> first_bundles(plan.steps.size());
  const auto bundle_of = [&](int step) {
    const StagePlace& place = places[step];
    std::optional<int>& first = first_bundles[place.first_step];
    if (!first) {
      first = count(plan.bundles);
      for (int stage = 1; stage <= place.stages; ++stage) {
        plan.bundles.push_back(
            {.is_stage = place.stages > 1, .is_continued = stage < place.stages});
      }
    }
    return *first + place.stage;
  };
  for (int step = 0; step < count(plan.steps); ++step) {
    if (!graph[plan.steps[step].task].declaration.runs_in_sequence) continue;
    bundle_of(step);
    plan.sequence_roles[plan.steps[step].role] = true;
  }
  for (const int step : sharing_bundles_in_order(plan, places)) bundle_of(step);
  std::vector<int> bundles(plan.steps.size());
  for (int step = 0; step < count(plan.steps); ++step) bundles[step] = bundle_of(step);
  return bundles;
}

int add_unit(Role role, int bundle, Plan& plan) {
  Plan::Bundle& holder = plan.bundles[bundle];
  (role == Role::solve ? holder.solves : holder.meetings).push_back(count(plan.units));
  plan.units.push_back({role, bundle});
  return count(plan.units) - 1;
}

/// The bundle's meeting for this role, which is added if there is none yet.
int meeting_of(Role role, int bundle, Plan& plan) {
  for (const int unit : plan.bundles[bundle].meetings) {
    if (plan.units[unit].role == role) return unit;
  }
  return add_unit(role, bundle, plan);
}

void form_units(Plan& plan, const TaskGraph& graph) {
  const std::vector<int> bundles = number_bundles(plan, graph);
  StepSets solves(plan.steps.size());
  for (int step = 0; step < count(plan.steps); ++step) {
    if (plan.steps[step].role == Role::solve) join_upstream_solves(plan, step, step, solves);
  }
  for (int number = 0; number < count(plan.steps); ++number) {
    Plan::Step& step = plan.steps[number];
    if (step.role != Role::solve) {
      step.unit = meeting_of(step.role, bundles[number], plan);
    } else if (solves.first(number) == number) {
      step.unit = add_unit(step.role, bundles[number], plan);
    } else {
      step.unit = plan.steps[solves.first(number)].unit;
    }
    plan.units[step.unit].steps.push_back(number);
    if (graph[step.task].declaration.runs_in_sequence)
      plan.units[step.unit].runs_in_sequence = true;
  }
}

/// What a later stage reads waits in a group of that reader's role, which is never `solve`.
void find_keepers(Plan& plan) {
  for (int number = 0; number < count(plan.objects); ++number) {
    Plan::Object& object = plan.objects[number];
    const int bundle = plan.bundle_of(object.producer);
    const auto later = std::ranges::find_if(
        object.consumers, [&](int step) { return plan.bundle_of(step) > bundle; });
    if (object.is_shared || later == object.consumers.end()) continue;
    object.keeper = meeting_of(plan.steps[*later].role, bundle, plan);
    plan.units[*object.keeper].kept.push_back(number);
  }
}

/// Notes what each bundle needs before it can start.
void find_preconditions(Plan& plan) {
  for (int number = 0; number < count(plan.steps); ++number) {
    const Plan::Step& step = plan.steps[number];
    Plan::Bundle& bundle = plan.bundles[plan.bundle_of(number)];
    bool reads_only_shared = true;
    for (const int input : step.inputs) {
      const Plan::Unit& maker = plan.units[plan.steps[plan.objects[input].producer].unit];
      if (maker.runs_in_sequence && bundle.solves.empty() && !bundle.is_stage)
        bundle.is_handover = true;
      if (!plan.objects[input].is_shared) {
        reads_only_shared = false;
      } else if (std::find(bundle.shared_inputs.begin(), bundle.shared_inputs.end(), input) ==
                 bundle.shared_inputs.end()) {
        bundle.shared_inputs.push_back(input);
      }
    }
    if (step.role != Role::solve && reads_only_shared) bundle.meets_before_solving = true;
  }
}

/// By step: whether the last bits of its outputs would show in the results.
std::vector<bool> steps_with_amplified_rounding(const Plan& plan, const TaskGraph& graph) {
  std::vector<bool> is_amplified(plan.steps.size());
  for (int number = count(plan.steps) - 1; number >= 0; --number) {
    const Plan::Step& step = plan.steps[number];
    if (!is_amplified[number] && !graph[step.task].declaration.amplifies_rounding) continue;
    for (const int input : step.inputs) is_amplified[plan.objects[input].producer] = true;
  }
  return is_amplified;
}

/// Two kinds of unit may be guests: a meeting of contractions, and a solver's unit that is alone in
/// its bundle and makes only shared objects, a *preparation*. Each is as mobile as the least mobile
/// of its steps. A meeting that loads stored objects is never a guest, since the job wants them
/// held by a contraction group.
void find_mobile_units(Plan& plan, const TaskGraph& graph) {
  const std::vector<bool> is_amplified = steps_with_amplified_rounding(plan, graph);
  for (Plan::Unit& unit : plan.units) {
    const Plan::Bundle& bundle = plan.bundles[unit.bundle];
    const bool is_alone = bundle.solves.size() == 1 && bundle.meetings.empty() && !bundle.is_stage;
    const bool may_prepare = unit.role == Role::solve && is_alone;
    if (unit.role != Role::contract && !may_prepare) continue;
    unit.mobility = Mobility::always;
    for (const int step : unit.steps) {
      const TaskDeclaration& task = graph[plan.steps[step].task].declaration;
      const bool moves_bits = is_amplified[step] && task.mobility != Mobility::when_loading;
      const bool is_of_its_kind =
          may_prepare ? shares_outputs(plan, step) : task.mobility != Mobility::when_loading;
      if (moves_bits || (task.role && !is_of_its_kind)) {
        unit.mobility = Mobility::none;
      } else if (task.role) {
        unit.mobility = std::min(unit.mobility, task.mobility);
      }
    }
  }
}

void check_sequences(const Plan& plan, const TaskGraph& graph) {
  for (const Plan::Step& step : plan.steps) {
    const TaskDeclaration& task = graph[step.task].declaration;
    if (!task.runs_in_sequence) continue;
    if (task.role.value_or(Role::solve) == Role::solve || !step.inputs.empty() ||
        !(task.shares_outputs || task.outputs.empty())) {
      throw InputError(
          fmt::format("task '{}' runs in sequence, so it must read no objects, share its outputs, "
                      "and have a role other than solve",
                      graph[step.task].name));
    }
  }
}

void check_objects(const Plan& plan, const TaskGraph& graph) {
  for (const Plan::Object& object : plan.objects) {
    const Plan::Step& producer = plan.steps[object.producer];
    const TaskGraph::Entry& maker = graph[producer.task];
    const ObjectType& type = maker.declaration.outputs[object.output];
    for (const int consumer : object.consumers) {
      const std::string& reader = graph[plan.steps[consumer].task].name;
      if (plan.steps[consumer].unit != producer.unit && !type.can_travel()) {
        throw InputError(
            fmt::format("task '{}' may run in another group than '{}', whose {} cannot travel",
                        reader, maker.name, type.name));
      }
      if (object.is_shared && plan.bundle_of(consumer) <= plan.bundle_of(object.producer)) {
        throw InputError(fmt::format(
            "task '{}' needs the shared {} of '{}', which is made from work that waits for it",
            reader, type.name, maker.name));
      }
    }
  }
}

}  // namespace

bool Plan::is_only_passed_on(int object) const {
  const int unit = steps[objects[object].producer].unit;
  return !objects[object].is_shared &&
         std::ranges::none_of(objects[object].consumers,
                              [&](int step) { return steps[step].unit == unit; });
}

std::vector<int> Plan::shared_outputs(int unit) const {
  std::vector<int> shared;
  for (const int step : units[unit].steps) {
    for (const int output : steps[step].outputs) {
      if (objects[output].is_shared) shared.push_back(output);
    }
  }
  return shared;
}

std::string step_name(const TaskGraph& graph, const Plan::Step& step,
                      const Configuration& configuration) {
  return fmt::format("{}[{}] on {}", graph[step.task].name, step.index, configuration.name);
}

const ObjectType& type_of(const Plan& plan, const TaskGraph& graph, int object) {
  const Plan::Object& planned = plan.objects[object];
  return graph[plan.steps[planned.producer].task].declaration.outputs[planned.output];
}

Plan make_plan(const TaskGraph& graph) {
  Plan plan;
  Expansion expansion(graph, plan);
  for (int task = 0; task < graph.size(); ++task) {
    const TaskDeclaration& declaration = graph[task].declaration;
    if (!declaration.is_measurement) continue;
    if (!declaration.role) {
      throw InputError(fmt::format("measurement '{}' declares no role", graph[task].name));
    }
    for (int index = 0; index < declaration.steps; ++index) {
      expansion.add_step(task, index, *declaration.role);
    }
  }
  check_sequences(plan, graph);
  form_units(plan, graph);
  find_keepers(plan);
  find_preconditions(plan);
  find_mobile_units(plan, graph);
  check_objects(plan, graph);
  return plan;
}

Plan plan_in_order(const TaskGraph& graph) {
  Plan plan;
  const auto object_named = [&](const ObjectName& name) {
    const int maker = graph.find(name.task).value();
    Plan::Step& step = plan.steps.at(maker);
    if (name.output != results_output) return step.outputs.at(name.output);
    if (!step.results) {
      step.results = count(plan.objects);
      plan.objects.push_back({maker, results_output});
    }
    return *step.results;
  };
  for (int task = 0; task < graph.size(); ++task) {
    Plan::Step step{task};
    for (const ObjectName& input : graph[task].task->inputs(0)) {
      step.inputs.push_back(object_named(input));
    }
    append_step(std::move(step), graph[task].declaration, plan);
  }
  return plan;
}

std::vector<std::vector<int>> last_uses(const Plan& plan) {
  std::vector<std::vector<int>> objects(plan.steps.size());
  for (int number = 0; number < count(plan.objects); ++number) {
    const Plan::Object& object = plan.objects[number];
    objects[object.consumers.empty() ? object.producer : object.consumers.back()].push_back(number);
  }
  return objects;
}

}  // namespace modqcd

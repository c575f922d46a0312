#include "schedule/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "base/errors.hpp"
#include "tasks/ensemble.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {
namespace {

template <class T>
int count(const std::vector<T>& items) {
  return static_cast<int>(items.size());
}

/// Disjoint sets of steps, each known by its first member.
class StepSets {
 public:
  explicit StepSets(int steps) : parent_(steps) { std::iota(parent_.begin(), parent_.end(), 0); }

  int first(int step) {
    while (parent_[step] != step) step = parent_[step] = parent_[parent_[step]];
    return step;
  }

  void join(int a, int b) {
    const int first_a = first(a);
    const int first_b = first(b);
    parent_[std::max(first_a, first_b)] = std::min(first_a, first_b);
  }

 private:
  std::vector<int> parent_;
};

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

StepSets find_bundles(const Plan& plan) {
  StepSets bundles(count(plan.steps));
  for (const Plan::Object& object : plan.objects) {
    if (object.is_shared) continue;
    for (const int consumer : object.consumers) bundles.join(object.producer, consumer);
  }
  return bundles;
}

/// Joins a solver step with those upstream, even by way of other roles, so that no solver group
/// ever waits for work that another has yet to pull.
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

StepSets find_units(const Plan& plan, StepSets& bundles) {
  StepSets units(count(plan.steps));
  std::map<std::pair<int, Role>, int> meetings;
  for (int step = 0; step < count(plan.steps); ++step) {
    const Role role = plan.steps[step].role;
    if (role == Role::solve) {
      join_upstream_solves(plan, step, step, units);
    } else {
      units.join(step, meetings.try_emplace({bundles.first(step), role}, step).first->second);
    }
  }
  return units;
}

bool shares_outputs(const Plan& plan, int step) {
  const auto& outputs = plan.steps[step].outputs;
  return !outputs.empty() && plan.objects[outputs.front()].is_shared;
}

/// A step of each bundle that makes shared objects, after one of each bundle whose shared objects
/// it reads. Where bundles read each other's, no order is right, and check_objects says so.
std::vector<int> sharing_bundles_in_order(const Plan& plan, StepSets& bundles) {
  std::map<int, std::vector<int>> makers;
  for (const Plan::Object& object : plan.objects) {
    if (!object.is_shared) continue;
    for (const int consumer : object.consumers) {
      makers[bundles.first(consumer)].push_back(object.producer);
    }
  }
  std::vector<int> order;
  std::set<int> reached;
  const std::function<void(int)> add = [&](int step) {
    if (!reached.insert(bundles.first(step)).second) return;
    for (const int maker : makers[bundles.first(step)]) add(maker);
    order.push_back(step);
  };
  for (int step = 0; step < count(plan.steps); ++step) {
    if (shares_outputs(plan, step)) add(step);
  }
  return order;
}

/// Numbers the bundles, and fills them with units. Those that run in sequence come first, so that
/// nothing on an earlier configuration holds them back, and then those that make shared objects.
void form_bundles(Plan& plan, const TaskGraph& graph) {
  StepSets bundles = find_bundles(plan);
  StepSets units = find_units(plan, bundles);
  std::vector<std::optional<int>> bundle_numbers(plan.steps.size());
  const auto bundle_of = [&](int step) {
    std::optional<int>& number = bundle_numbers[bundles.first(step)];
    if (!number) {
      number = count(plan.bundles);
      plan.bundles.emplace_back();
    }
    return *number;
  };
  const auto runs_in_sequence = [&](int step) {
    return graph[plan.steps[step].task].declaration.runs_in_sequence;
  };
  for (int step = 0; step < count(plan.steps); ++step) {
    if (!runs_in_sequence(step)) continue;
    bundle_of(step);
    plan.sequence_roles[plan.steps[step].role] = true;
  }
  for (const int step : sharing_bundles_in_order(plan, bundles)) bundle_of(step);
  for (int number = 0; number < count(plan.steps); ++number) {
    Plan::Step& step = plan.steps[number];
    if (units.first(number) == number) {
      step.unit = count(plan.units);
      plan.units.push_back({step.role, bundle_of(number), {}, runs_in_sequence(number)});
      Plan::Bundle& bundle = plan.bundles[plan.units.back().bundle];
      (step.role == Role::solve ? bundle.solves : bundle.meetings).push_back(step.unit);
    } else {
      step.unit = plan.steps[units.first(number)].unit;
    }
    plan.units[step.unit].steps.push_back(number);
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
      if (maker.runs_in_sequence && bundle.solves.empty()) bundle.is_handover = true;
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
  form_bundles(plan, graph);
  find_preconditions(plan);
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

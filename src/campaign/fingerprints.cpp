#include "campaign/fingerprints.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "io/fingerprint.hpp"

namespace modqcd {
namespace {

std::string task_fingerprint(const TaskGraph::Entry& entry) {
  return io::fingerprint(entry.name + '\n' + entry.parameters);
}

/// Adds a task and all that it builds on.
void add_with_makers(int task, const std::vector<std::set<int>>& makers, std::set<int>& tasks) {
  if (!tasks.insert(task).second) return;
  for (const int maker : makers[task]) add_with_makers(maker, makers, tasks);
}

}  // namespace

std::vector<std::string> step_fingerprints(const TaskGraph& graph, const Plan& plan) {
  std::vector<std::string> of_tasks;
  std::vector<std::vector<std::string>> known;  // by task and index, since a step may be repeated
  for (int task = 0; task < graph.size(); ++task) {
    of_tasks.push_back(task_fingerprint(graph[task]));
    known.emplace_back(graph[task].declaration.steps);
  }
  std::unordered_map<std::string, int> occurrences;
  std::vector<std::string> fingerprints;
  for (const Plan::Step& step : plan.steps) {
    std::string& fingerprint = known[step.task][step.index];
    if (fingerprint.empty()) {
      const std::string identity = graph[step.task].task->identity(step.index);
      std::string text = of_tasks[step.task] + identity;
      bool is_set_apart = !identity.empty();
      for (const int input : step.inputs) {
        const Plan::Object& object = plan.objects[input];
        text += fmt::format("\n{}.{}", fingerprints[object.producer], object.output);
        is_set_apart = is_set_apart || !object.is_shared;
      }
      // The index stays out where it can, so that a step may move within its list.
      const int number = is_set_apart ? occurrences[text]++ : step.index;
      fingerprint = io::fingerprint(fmt::format("{}\n{}", text, number));
    }
    fingerprints.push_back(fingerprint);
  }
  return fingerprints;
}

std::string plan_fingerprint(const TaskGraph& graph, const std::vector<std::string>& steps) {
  std::string text;
  for (int task = 0; task < graph.size(); ++task) text += task_fingerprint(graph[task]);
  for (const std::string& step : steps) text += step;
  return io::fingerprint(text);
}

std::map<std::string, std::string> physics_fingerprints(const TaskGraph& graph, const Plan& plan) {
  std::vector<std::set<int>> makers(graph.size());
  for (const Plan::Step& step : plan.steps) {
    for (const int input : step.inputs)
      makers[step.task].insert(plan.steps[plan.objects[input].producer].task);
  }
  std::map<std::string, std::string> fingerprints;
  for (int task = 0; task < graph.size(); ++task) {
    const TaskDeclaration& declaration = graph[task].declaration;
    const bool moves_fields = declaration.role == Role::io || !declaration.is_resumable;
    if (!declaration.is_measurement || moves_fields) continue;
    std::set<int> tasks;
    add_with_makers(task, makers, tasks);
    std::set<std::string> tables;
    for (const int member : tasks) tables.insert(task_fingerprint(graph[member]));
    fingerprints[graph[task].name] = io::fingerprint(fmt::to_string(fmt::join(tables, "")));
  }
  return fingerprints;
}

std::string gauge_fingerprint(const Configuration& configuration, const Coordinate& lattice) {
  if (configuration.trajectory > 0) return io::fingerprint(configuration.name);
  return io::gauge_file_fingerprint(configuration.gauge_file, lattice);
}

}  // namespace modqcd

#include "campaign/fingerprints.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "io/fingerprint.hpp"

namespace modqcd {
namespace {

std::string task_fingerprint(const TaskGraph::Entry& entry) {
  return io::fingerprint(entry.name + '\n' + entry.parameters);
}

/// Adds a task and all that it builds on.
void add_task_with_makers(int task, const std::vector<std::set<int>>& makers,
                          std::set<int>& tasks) {
  if (!tasks.insert(task).second) return;
  for (const int maker : makers[task]) add_task_with_makers(maker, makers, tasks);
}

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
        if (graph[plan.steps[object.producer].task].declaration.only_saves_time) continue;
        text += fmt::format("\n{}.{}", fingerprints[object.producer], object.output);
        is_set_apart = is_set_apart || !object.is_shared;
      }
      // The index is left out if the step's identity or inputs tell it apart, so that the step
      // keeps its fingerprint when it moves within its list.
      const int number = is_set_apart ? occurrences[text]++ : step.index;
      fingerprint = io::fingerprint(fmt::format("{}\n{}", text, number));
    }
    fingerprints.push_back(fingerprint);
  }
  return fingerprints;
}

std::string plan_fingerprint(const Job& job, const std::vector<std::string>& steps) {
  const auto counts = [&](int task) { return !job.tasks[task].declaration.only_saves_time; };
  std::string text;
  for (int task = 0; task < job.tasks.size(); ++task) {
    if (counts(task)) text += task_fingerprint(job.tasks[task]);
  }
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (counts(job.plan.steps[step].task)) text += steps[step];
  }
  return io::fingerprint(text);
}

/// By task: itself and all that it builds on.
std::vector<std::set<int>> tasks_with_makers(const TaskGraph& graph, const Plan& plan) {
  std::vector<std::set<int>> makers(graph.size());
  for (const Plan::Step& step : plan.steps) {
    for (const int input : step.inputs) {
      const int maker = plan.steps[plan.objects[input].producer].task;
      if (!graph[maker].declaration.only_saves_time) makers[step.task].insert(maker);
    }
  }
  std::vector<std::set<int>> all(graph.size());
  for (int task = 0; task < graph.size(); ++task) add_task_with_makers(task, makers, all[task]);
  return all;
}

std::string tables_fingerprint(const TaskGraph& graph, const std::set<int>& tasks,
                               const std::string& more = {}) {
  std::set<std::string> tables;
  for (const int task : tasks) tables.insert(task_fingerprint(graph[task]));
  return io::fingerprint(fmt::format("{}{}", fmt::join(tables, ""), more));
}

}  // namespace

Fingerprints::Fingerprints(const Job& job)
    : steps(step_fingerprints(job.tasks, job.plan)), plan(plan_fingerprint(job, steps)) {
  for (int step = 0; step < std::ssize(steps); ++step) step_numbers.emplace(steps[step], step);
  std::vector<std::set<int>> behind = tasks_with_makers(job.tasks, job.plan);
  for (int task = 0; task < job.tasks.size(); ++task) {
    const TaskGraph::Entry& entry = job.tasks[task];
    const TaskDeclaration& declaration = entry.declaration;
    if (!declaration.is_measurement) continue;
    if (declaration.role != Role::io && declaration.is_resumable) {
      physics_in_version_1[entry.name] = tables_fingerprint(job.tasks, behind[task]);
    }
    if (declaration.only_moves_fields) behind[task].erase(task);
    // The steps' identities are left out, since they hold source positions. A task that runs once
    // for a whole configuration has no positions, so its identity counts: it names physics, such as
    // the quark whose eigenvalues it finds.
    const bool is_whole = declaration.shares_outputs && declaration.steps > 0;
    physics[entry.name] =
        tables_fingerprint(job.tasks, behind[task], is_whole ? entry.task->identity(0) : "");
  }
}

std::set<int> with_makers(const Plan& plan, std::vector<int> steps) {
  std::set<int> all;
  while (!steps.empty()) {
    const int step = steps.back();
    steps.pop_back();
    if (!all.insert(step).second) continue;
    for (const int input : plan.steps[step].inputs) steps.push_back(plan.objects[input].producer);
  }
  return all;
}

}  // namespace modqcd

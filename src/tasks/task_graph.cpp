#include "tasks/task_graph.hpp"

#include <utility>

#include "base/errors.hpp"

namespace modqcd {

void TaskGraph::add(const std::string& name, std::unique_ptr<const Task> task,
                    std::string parameters) {
  if (!numbers_.emplace(name, size()).second) {
    throw InputError("two tasks are named '" + name + "'");
  }
  TaskDeclaration declaration = task->declare();
  entries_.push_back({name, std::move(task), std::move(declaration), std::move(parameters)});
}

std::optional<int> TaskGraph::find(const std::string& name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace modqcd

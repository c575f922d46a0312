#include "tasks/registry.hpp"

#include <utility>

#include "base/errors.hpp"

namespace modqcd {

void TaskRegistry::add(TaskKind kind) {
  for (const TaskKind& other : kinds_) {
    if (other.section == kind.section && other.type == kind.type) {
      throw Error("two kinds of task are registered as '" + kind.type + "'");
    }
  }
  kinds_.push_back(std::move(kind));
}

void TaskRegistry::add_task(const std::string& name, TaskKind::Section section,
                            const Parameter& table, TaskSetup& setup) const {
  std::vector<const TaskKind*> candidates;
  Names types;
  for (const TaskKind& kind : kinds_) {
    if (kind.section != section) continue;
    candidates.push_back(&kind);
    types.push_back(kind.type);
  }
  const TaskKind& kind = *candidates[table.at("type").choice(types)];
  Names keys = kind.keys;
  keys.emplace_back("type");
  table.allow_only(keys);
  std::unique_ptr<Task> task = kind.make(table, setup);  // this resolves the table
  setup.tasks.add(name, std::move(task), table.canonical(kind.growing_keys));
}

}  // namespace modqcd

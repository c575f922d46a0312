#include "tasks/registry.hpp"

#include <utility>

#include "base/errors.hpp"

namespace modqcd {

void TaskRegistry::add(TaskKind kind) {
  for (Entry& entry : entries_) {
    if (entry.kind.section != kind.section || entry.kind.type != kind.type) continue;
    if (!entry.is_built_in) throw Error("two kinds of task are registered as '" + kind.type + "'");
    entry = {std::move(kind)};
    return;
  }
  entries_.push_back({std::move(kind)});
}

void TaskRegistry::mark_as_built_in() {
  for (Entry& entry : entries_) entry.is_built_in = true;
}

void TaskRegistry::add_task(const std::string& name, TaskKind::Section section,
                            const Parameter& table, TaskSetup& setup) const {
  std::vector<const TaskKind*> candidates;
  Names types;
  for (const Entry& entry : entries_) {
    if (entry.kind.section != section) continue;
    candidates.push_back(&entry.kind);
    types.push_back(entry.kind.type);
  }
  const TaskKind& kind = *candidates[table.at("type").choice(types)];
  Names keys = kind.keys;
  keys.emplace_back("type");
  table.allow_only(keys);
  std::unique_ptr<Task> task = kind.make(table, setup);  // this resolves the table
  setup.tasks.add(name, std::move(task), table.canonical(kind.growing_keys));
}

}  // namespace modqcd

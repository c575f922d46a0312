#include "tasks/kinds/source.hpp"

#include "tasks/quark.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {

TaskDeclaration SourceTask::declare() const {
  return {.steps = count(), .outputs = {ObjectType{"source"}}};
}

Coordinate SourceTask::record_origin(int index, TaskContext& context) const {
  const Coordinate x = origin(context.configuration(), index);
  context.record("positions", {{x.size()}, std::vector<std::int64_t>(x.begin(), x.end())});
  return x;
}

std::string source_task_name(const std::string& name) {
  return "source/" + name;
}

const SourceTask& find_source(const Parameter& name, const TaskSetup& setup) {
  const Parameter& table = table_named_by(name, setup.job, "source");
  const auto task = setup.tasks.find(source_task_name(table.key()));
  if (!task) name.refuse("names a source that must be defined before this one");
  const auto* source = dynamic_cast<const SourceTask*>(setup.tasks[*task].task.get());
  if (source == nullptr) name.refuse("names a task that makes no quark source");
  return *source;
}

}  // namespace modqcd

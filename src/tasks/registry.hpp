#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/geometry.hpp"
#include "base/parameter.hpp"
#include "tasks/ensemble.hpp"
#include "tasks/task.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {

class OutsideGroups;
struct SloppyLevel;

/// What a kind of task sees while it reads its table.
struct TaskSetup {
  const Parameter& job;  ///< the whole job
  Coordinate lattice;
  /// A task may add the tasks that it builds on to this graph, if they are not there yet.
  TaskGraph& tasks;
  std::vector<std::string>& notes;
  const Ensemble& ensemble;
  const std::filesystem::path& directory;  ///< where the results go
  OutsideGroups& outside;
  /// It is set while the sloppy part of an `ama` is read. Solves then stop at this residual.
  std::optional<double> sloppy_tolerance{};
  /// Warns of a setting that is allowed but may spoil the results. Each text is shown once.
  std::function<void(const std::string& text)> warn = [](const std::string& /*text*/) {};
  /// The other settings of that sloppy part, such as a limit on the iterations.
  const SloppyLevel* sloppy_level = nullptr;
  /// It is true when the job is read a second time, because it did not fit the ranks' memory.
  bool is_short_of_memory = false;
};

/// What `type = "..."` can name in the [source.*] or [measure.*] tables of a job.
struct TaskKind {
  enum class Section { source, measure };

  Section section = Section::measure;
  std::string type;
  Names keys;  ///< all keys that its table may hold beside `type`
  std::function<std::unique_ptr<Task>(const Parameter& table, TaskSetup& setup)> make;
  /// Keys that only add steps, such as positions. Resuming compares Task::identity instead.
  Names growing_keys{};
};

/// A TaskKind::make for a task whose constructor reads the table.
template <class T>
std::unique_ptr<Task> make_task(const Parameter& table, TaskSetup& setup) {
  return std::make_unique<T>(table, setup);
}

class TaskRegistry {
 public:
  /// Adds a kind. It replaces a built-in kind of the same section and type, so that a later release
  /// may add any name. Throws an Error if a user's kind has that name already.
  void add(TaskKind kind);

  /// Declares the kinds added so far to be built in.
  void mark_as_built_in();

  /// Checks a table against the kind that it names, and adds its task to the job.
  void add_task(const std::string& name, TaskKind::Section section, const Parameter& table,
                TaskSetup& setup) const;

 private:
  struct Entry {
    TaskKind kind;
    bool is_built_in = false;
  };

  std::vector<Entry> entries_;
};

}  // namespace modqcd

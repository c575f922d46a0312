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
  const Parameter& job;  ///< the whole of it
  Coordinate lattice;
  /// It may add the tasks that it builds on, if they are not there yet.
  TaskGraph& tasks;
  std::vector<std::string>& notes;
  const Ensemble& ensemble;
  const std::filesystem::path& directory;  ///< of the results
  OutsideGroups& outside;
  /// Set while the sloppy part of an averaged measurement is read: all its solves stop there.
  std::optional<double> sloppy_tolerance{};
  /// For a setting that is allowed but probably spoils the results. The user sees each text once.
  std::function<void(const std::string& text)> warn = [](const std::string& /*text*/) {};
  /// What else that sloppy part asks of its solves.
  const SloppyLevel* sloppy_level = nullptr;
  /// Set when the job is read again, because it did not fit the ranks that were launched.
  bool is_short_of_memory = false;
};

/// What `type = "..."` can name in the [source.*] or [measure.*] tables of a job.
struct TaskKind {
  enum class Section { source, measure };

  Section section = Section::measure;
  std::string type;
  Names keys;  ///< all that its table may hold beside `type`
  std::function<std::unique_ptr<Task>(const Parameter& table, TaskSetup& setup)> make;
  /// Keys that only add steps, such as a list of positions. Task::identity stands in for them.
  Names growing_keys{};
};

/// A TaskKind::make for a task whose constructor reads the table.
template <class T>
std::unique_ptr<Task> make_task(const Parameter& table, TaskSetup& setup) {
  return std::make_unique<T>(table, setup);
}

class TaskRegistry {
 public:
  /// Takes the place of a built-in kind of the same section and type, so that a later release may
  /// add any name. Throws an Error if there is such a kind that is not built in.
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

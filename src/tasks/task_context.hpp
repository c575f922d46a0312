#pragma once

#include <any>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/dataset.hpp"
#include "base/errors.hpp"
#include "fields/lattice.hpp"
#include "tasks/ensemble.hpp"
#include "tasks/step_results.hpp"

namespace modqcd {

/// Gives a step its inputs, and takes its outputs and results. Only the leader's results count.
class TaskContext {
 public:
  struct Given {
    std::string task;
    const Lattice& lattice;
    const Configuration& configuration;
    std::vector<const std::any*> inputs{};
    std::vector<bool> wanted_outputs{};
    std::function<bool()> should_stop{};
    std::any* kept = nullptr;
  };

  struct Left {
    std::vector<std::any> outputs;
    StepResults results;
    std::string progress;
  };

  TaskContext(Given given, Left& left) : given_(std::move(given)), left_(left) {
    left_.outputs.resize(given_.wanted_outputs.size());
  }

  [[nodiscard]] const Lattice& lattice() const { return given_.lattice; }
  [[nodiscard]] const Configuration& configuration() const { return given_.configuration; }

  /// The input with this number, counted in the order of Task::inputs.
  template <class T>
  [[nodiscard]] const T& input(int which) const {
    const T* object = std::any_cast<T>(given_.inputs.at(which));
    if (object == nullptr) {
      throw Error("input " + std::to_string(which) + " of '" + given_.task + "' has another type");
    }
    return *object;
  }

  /// An input is missing only if it is a Markov chain's links, which an earlier run has stored.
  [[nodiscard]] bool has_input(int which) const { return given_.inputs.at(which) != nullptr; }

  /// The state that this task keeps from step to step in this group. It starts as T{}.
  template <class T>
  [[nodiscard]] T& kept() {
    if (!given_.kept->has_value()) given_.kept->emplace<T>();
    return std::any_cast<T&>(*given_.kept);
  }

  /// An output that no step reads need not be made.
  [[nodiscard]] bool is_wanted(int output) const { return given_.wanted_outputs.at(output); }
  void set_output(int which, std::any object) { left_.outputs.at(which) = std::move(object); }

  /// Stores this step's row of the dataset /<task>/<name>, whose first axis counts the steps.
  void record(const std::string& name, Dataset row) {
    row.shape.insert(row.shape.begin(), 1);
    append_rows(given_.task + "/" + name, std::move(row));
  }

  /// Stores the whole dataset /<task>/<name>. Every step that gives it must give the same.
  void record_whole(const std::string& name, Dataset dataset) {
    left_.results.labels[given_.task + "/" + name] = std::move(dataset);
  }

  /// Adds rows to a dataset that several tasks may fill, such as "solves/iterations".
  void append_rows(const std::string& path, Dataset rows) {
    left_.results.rows[path] = std::move(rows);
  }

  /// Stores the checksum of Task::file_read, so that a later run notices if the file changes.
  void record_checksum(std::uint64_t checksum) {
    left_.results.labels[checksum_of_file_read] = {
        {}, std::vector{static_cast<std::int64_t>(checksum)}};
  }

  /// A long step calls this now and then. Throws StoppedEarly if the job is ending. Collective.
  void stop_if_asked() const {
    if (lattice().communicator.any(should_stop())) throw StoppedEarly("stopped in " + given_.task);
  }

  /// Whether this rank knows that the job is ending. Other ranks may not know it yet.
  [[nodiscard]] bool should_stop() const { return given_.should_stop(); }

  /// Sets the text of the progress line that is printed when this step ends.
  void report_progress(std::string text) { left_.progress = std::move(text); }

 private:
  Given given_;
  Left& left_;
};

}  // namespace modqcd

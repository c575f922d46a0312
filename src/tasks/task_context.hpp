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

/// What a step is given, and what it leaves behind. Results are taken from the group's leader.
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

  /// In the order of Task::inputs.
  template <class T>
  [[nodiscard]] const T& input(int which) const {
    const T* object = std::any_cast<T>(given_.inputs.at(which));
    if (object == nullptr) {
      throw Error("input " + std::to_string(which) + " of '" + given_.task + "' has another type");
    }
    return *object;
  }

  /// False only for the links of a Markov chain, if an earlier run has stored them.
  [[nodiscard]] bool has_input(int which) const { return given_.inputs.at(which) != nullptr; }

  /// What this task's earlier steps in this group have left for later ones; at first, T{}.
  template <class T>
  [[nodiscard]] T& kept() {
    if (!given_.kept->has_value()) given_.kept->emplace<T>();
    return std::any_cast<T&>(*given_.kept);
  }

  /// An output that no step reads need not be made.
  [[nodiscard]] bool is_wanted(int output) const { return given_.wanted_outputs.at(output); }
  void set_output(int which, std::any object) { left_.outputs.at(which) = std::move(object); }

  /// This step's row of /<task>/<name>, whose first axis counts the steps.
  void record(const std::string& name, Dataset row) {
    row.shape.insert(row.shape.begin(), 1);
    append_rows(given_.task + "/" + name, std::move(row));
  }

  /// All of /<task>/<name>.
  void record_whole(const std::string& name, Dataset dataset) {
    left_.results.labels[given_.task + "/" + name] = std::move(dataset);
  }

  /// Adds rows to a dataset that several tasks may fill, such as "solves/iterations".
  void append_rows(const std::string& path, Dataset rows) {
    left_.results.rows[path] = std::move(rows);
  }

  /// Ties all that builds on this step to the content of its Task::file_read.
  void record_checksum(std::uint64_t checksum) {
    left_.results.labels[checksum_of_file_read] = {
        {}, std::vector{static_cast<std::int64_t>(checksum)}};
  }

  /// A long step calls this now and then. Throws StoppedEarly if the job is ending. Collective.
  void stop_if_asked() const {
    if (lattice().communicator.any(should_stop())) throw StoppedEarly("stopped in " + given_.task);
  }

  /// What this rank alone has heard of that. Ranks may differ.
  [[nodiscard]] bool should_stop() const { return given_.should_stop(); }

  /// For the progress line of this step.
  void report_progress(std::string text) { left_.progress = std::move(text); }

 private:
  Given given_;
  Left& left_;
};

}  // namespace modqcd

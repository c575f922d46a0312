#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/json_output.hpp"
#include "app/planning/recommendation.hpp"
#include "tasks/registry.hpp"

namespace modqcd::app {

/// What `plan` says of a job on given components: their memory and, if it has costs, a prediction
/// and a recommendation.
class LayoutStudy {
 public:
  /// Costs come from `cost_path`, a directory of results or a file, or else from the job's own.
  /// Throws an InputError if the job does not fit. The job must outlive the study.
  LayoutStudy(const Job& job, const std::vector<Component>& components,
              std::optional<double> solver_bytes, const std::string& cost_path);

  [[nodiscard]] bool has_costs() const { return source_ != Source::none; }
  /// Times the job's steps here and now.
  void calibrate(const TaskRegistry& registry);
  void predict();

  void add_to(Json& object) const;
  void print() const;

 private:
  enum class Source { none, earlier_runs, file, calibration };

  [[nodiscard]] Machine machine_of(const std::vector<Component>& components) const;
  [[nodiscard]] Outlook outlook_of(Machine machine) const;

  const Job& job_;
  MemoryModel memory_;
  std::optional<double> solver_bytes_;
  Costs costs_;
  Source source_ = Source::none;
  std::string origin_ = "guesses alone";  ///< of the costs, in words
  std::optional<Machine> machine_;
  std::optional<Outlook> given_;
  std::optional<Outlook> recommended_;
};

}  // namespace modqcd::app

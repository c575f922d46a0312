#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tasks/step_results.hpp"

namespace modqcd {

struct StoredStep {
  std::string task;
  std::string fingerprint;
  StepResults results{};
};

/// A result file, or a piece of one, taken apart into its steps. /job/steps says how.
struct StoredSteps {
  std::string gauge_fingerprint{};
  std::string plan_fingerprint{};
  std::map<std::string, std::string> physics_fingerprints{};  ///< by measurement
  std::vector<StoredStep> steps{};

  /// Joins the steps' results in their order, and adds /job/steps.
  [[nodiscard]] Datasets join() const;

  /// Undoes join(). `path` names the file in the InputError if it was not made so.
  static StoredSteps split(const Datasets& file, const std::filesystem::path& path);

  /// Reads /job/steps alone, and leaves the results empty.
  static StoredSteps read_list(const std::filesystem::path& path);
};

}  // namespace modqcd

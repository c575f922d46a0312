#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "campaign/job_tables.hpp"
#include "tasks/step_results.hpp"

namespace modqcd {

struct StoredStep {
  std::string task;
  std::string fingerprint;
  StepResults results{};
};

/// A result file, or a piece of one, taken apart into its steps. /job/steps says how.
struct StoredSteps {
  using Texts = std::map<std::string, std::string>;

  std::string gauge_fingerprint{};
  std::string plan_fingerprint{};
  Texts physics{};  ///< Fingerprints::physics
  std::vector<StoredStep> steps{};

  // Version 1 has none of these.
  std::optional<Coordinate> lattice{};
  MeasurementKeys keys{};
  Texts identities{};      ///< by a step's fingerprint: Task::identity_on
  Texts checksums{};       ///< by a step's fingerprint: of the file that it read
  Texts former_physics{};  ///< from what files of version 1 in this directory have, to `physics`

  /// Joins the steps' results in their order, and adds /job/steps. Where only some solves have a
  /// column of /solves, the others get -1 or empty text.
  [[nodiscard]] Datasets join() const;

  /// Undoes join(). `path` names the file in the DamagedFile if it was not made so.
  static StoredSteps split(const Datasets& file, const std::filesystem::path& path);

  /// Whether a file has any of /job/steps.
  static bool are_in(const Datasets& file);
};

/// The job that wrote a result file, and then the earlier ones whose measurements it has kept.
std::vector<JobText> jobs_in(const Datasets& file);

/// Keeps the jobs of an older form of a file in /job/earlier_texts.
void keep_jobs(const Datasets& old_file, Datasets& file);

}  // namespace modqcd

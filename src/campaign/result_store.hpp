#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "campaign/chain_store.hpp"
#include "campaign/directory_lock.hpp"
#include "campaign/stored_steps.hpp"
#include "io/result_directory.hpp"
#include "schedule/job.hpp"

namespace modqcd {

/// What is left to do on one configuration.
struct WorkLeft {
  std::vector<bool> steps;    ///< by step of the plan
  bool is_published = false;  ///< its result file holds all that the job asks for, in that order
};

/// Results by step of the plan.
using FinishedSteps = std::map<int, StepResults>;

/// A job's results on disk. Finished steps are kept in pieces, and the pieces of a complete
/// configuration are joined into its result file. Each file appears whole or not at all, so a job
/// may be killed at any moment.
class ResultStore {
 public:
  explicit ResultStore(const Job& job);

  [[nodiscard]] const io::ResultDirectory& directory() const { return directory_; }

  /// Only reads, and may be called while a job runs. Throws an InputError if going on would mix
  /// with, or lose, results that were computed from other inputs.
  [[nodiscard]] WorkLeft survey(int configuration);

  /// Throws an InputError if the results of a configuration that is not in the job mean something
  /// else by the name of one of its measurements.
  void check_other_configurations() const;

  /// Only for a job that generates its gauge fields. The first call reads their histories.
  [[nodiscard]] ChainStore& chains();

  /// These three need the DirectoryLock.
  void save(int configuration, FinishedSteps steps);
  /// `last_steps` are those that have not been saved.
  void publish(int configuration, FinishedSteps last_steps);
  void remove_pieces(int configuration) const;

 private:
  [[nodiscard]] const Configuration& at(int configuration) const;
  const std::string& gauge_fingerprint_of(int configuration);
  void check(const StoredSteps& stored, int configuration, const std::filesystem::path& path);
  void take_planned(StoredSteps& stored, FinishedSteps& steps) const;
  [[nodiscard]] StoredSteps in_file_order(int configuration, FinishedSteps steps);
  [[nodiscard]] std::vector<bool> steps_needed(int configuration,
                                               const std::vector<bool>& is_stored) const;

  const Job& job_;
  io::ResultDirectory directory_;
  std::optional<ChainStore> chains_;
  std::vector<std::string> fingerprints_;  ///< by step
  std::string plan_fingerprint_;
  std::map<std::string, std::string> physics_fingerprints_;
  std::unordered_map<std::string, int> steps_;  ///< by fingerprint
  std::set<std::string> planned_tasks_;
  std::vector<std::string> gauge_fingerprints_;         ///< by configuration; empty until known
  std::map<int, std::filesystem::path> latest_pieces_;  ///< spares listing a large folder
};

}  // namespace modqcd

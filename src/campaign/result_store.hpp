#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "campaign/chain_store.hpp"
#include "campaign/directory_lock.hpp"
#include "campaign/step_inputs.hpp"
#include "campaign/stored_steps.hpp"
#include "campaign/unchecked_tails.hpp"
#include "campaign/version_1.hpp"
#include "io/result_directory.hpp"
#include "schedule/job.hpp"

namespace modqcd {

/// What is left to do on one configuration.
struct WorkLeft {
  std::vector<bool> steps;    ///< by step of the plan
  bool is_published = false;  ///< its result file holds all that the job asks for, in that order
  int files_to_check = 0;     ///< input files of stored results; `steps` has those that read them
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

  /// Warns once if the results that have been surveyed have correlators with unchecked tails.
  void warn_of_tails() const;

  /// Throws an InputError if a step that is left could not write its files, or if the results of a
  /// configuration that is not in the job have another lattice, or mean something else by the name
  /// of one of its measurements.
  void check_before_run(const std::vector<WorkLeft>& work);

  /// Checks a step's results as soon as it ends, even while another thread writes. Throws an
  /// InputError if the step read other data from a file than the stored results were made from.
  void check_step(Item step, StepResults& results) { inputs_.add_read(step, results); }

  /// Only for a job that generates its gauge fields. The first call reads their histories.
  [[nodiscard]] ChainStore& chains();

  /// These three need the DirectoryLock.
  void save(int configuration, FinishedSteps steps);
  /// `last_steps` are those that have not been saved.
  void publish(int configuration, FinishedSteps last_steps);
  void remove_pieces(int configuration);

 private:
  [[nodiscard]] const Configuration& at(int configuration) const;
  [[nodiscard]] StoredSteps take_apart(const Datasets& file, const std::filesystem::path& path,
                                       const Configuration* configuration);
  [[nodiscard]] std::vector<StoredSteps> read_pieces(int configuration, bool is_survey);
  void check(const StoredSteps& stored, int configuration, const std::filesystem::path& holder);
  /// The fingerprints of the steps whose parts are missing or damaged. It warns of each.
  [[nodiscard]] std::set<std::string> lost_steps(
      const StoredSteps& stored, int configuration,
      std::filesystem::file_time_type trusted_until) const;
  void check_other(const io::ResultFile& other);
  [[nodiscard]] bool drops_momenta(const StoredSteps& stored, const std::string& task) const;
  [[nodiscard]] std::string changed_keys(const StoredSteps& stored, const std::string& task) const;
  void keep_earlier_form(int configuration) const;
  void take_planned(StoredSteps& stored, FinishedSteps& steps) const;
  [[nodiscard]] StoredSteps in_file_order(int configuration, FinishedSteps steps) const;
  [[nodiscard]] std::vector<bool> steps_needed(int configuration,
                                               const std::vector<bool>& is_stored) const;

  const Job& job_;
  io::ResultDirectory directory_;
  std::optional<ChainStore> chains_;
  Fingerprints fingerprints_;
  StepInputs inputs_;
  Version1Files version_1_;
  UncheckedTails tails_;
  StoredSteps::Texts former_physics_;
  std::set<std::string> planned_tasks_;
  std::map<int, FinishedSteps> saved_makers_;  ///< by configuration: steps that later ones build on
  std::map<int, std::filesystem::path> latest_pieces_;  ///< spares listing a large folder
};

}  // namespace modqcd

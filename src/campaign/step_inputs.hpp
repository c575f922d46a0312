#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "campaign/fingerprints.hpp"
#include "campaign/stored_steps.hpp"

namespace modqcd {

/// Ties the results on each configuration to what their steps took from outside the job's tables:
/// the content of files, and what Task::identity_on says. Any thread may call it.
///
/// Only the step that reads a file can check its content. To spare reading a whole ensemble in each
/// run, a list in the directory remembers the stamps of the files that have passed.
class StepInputs {
 public:
  StepInputs(const Job& job, const Fingerprints& fingerprints);

  /// Notes the state of the configuration's files. Call it before anything else on that one.
  void look_at_files(int configuration);

  /// Throws an InputError if the results in `holder` were made from other inputs than the rest.
  void add_stored(int configuration, const StoredSteps& stored,
                  const std::filesystem::path& holder);

  /// The steps whose files have been touched since their content was last checked.
  [[nodiscard]] std::vector<int> steps_to_check(int configuration) const;

  /// Takes the checksum out of a finished step's results. Throws an InputError if stored results
  /// had another. Needs the DirectoryLock.
  void add_read(Item step, StepResults& results);

  /// Records in `stored` the inputs of these steps and of all that they build on.
  void describe(int configuration, const std::vector<int>& steps, StoredSteps& stored) const;

 private:
  /// What a step must find in its file.
  struct Content {
    std::string checksum{};               ///< empty if only version 1 has read it
    std::vector<double> link_averages{};  ///< plaquette and link trace, for version 1
    std::filesystem::path holder{};       ///< has results that rest on it; empty if none has

    [[nodiscard]] bool admits(const Content& other) const;
    [[nodiscard]] std::string line_for(const std::string& stamp) const;
  };

  struct Files {
    std::string gauge_fingerprint;
    std::map<int, std::string> stamps;  ///< by step, from before any was read
    std::map<int, Content> contents;    ///< by step
  };

  [[nodiscard]] const Configuration& at(int configuration) const;
  [[nodiscard]] int first_alike(int step) const;
  [[nodiscard]] std::filesystem::path file_of(Item step) const;
  void check_gauge_file(int configuration, const StoredSteps& stored,
                        const std::filesystem::path& holder);
  void check_identities(int configuration, const StoredSteps& stored,
                        const std::filesystem::path& holder) const;
  void check_unchanged(int configuration);
  void add_content(Item step, const Content& content);

  const Job& job_;
  const Fingerprints& fingerprints_;
  std::set<std::string> passed_;
  std::vector<Files> files_;  ///< by configuration
  mutable std::mutex mutex_;
};

/// Gives an empty text if the file cannot be read. A generated file is identified by its name,
/// since the steps' fingerprints include the chain's parameters.
std::string gauge_fingerprint(const Configuration& configuration, const Coordinate& lattice);

/// What Task::identity_on says of these steps, by their fingerprints.
std::map<std::string, std::string> identities_on(const Configuration& configuration, const Job& job,
                                                 const Fingerprints& fingerprints,
                                                 const std::set<int>& steps);

/// Throws an InputError that says why this job must not add to these results. `holder` is a result
/// file, or the folder of its pieces. A further `remedy` must end in a comma and a blank.
[[noreturn]] void refuse_to_mix(const std::filesystem::path& holder, const std::string& problem,
                                const std::string& remedy = {});

}  // namespace modqcd

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "campaign/job_tables.hpp"
#include "campaign/stored_steps.hpp"

namespace modqcd {

/// Version 1 took its fingerprints of tables as they were written, and stored neither their keys
/// nor the lattice. But a result file holds its job's text. Planning that job once as written and
/// once resolved shows which of today's fingerprints each old one stands for.
class Version1Files {
 public:
  explicit Version1Files(const Job& job);
  ~Version1Files();

  /// Brings what was read from `file` up to date. A piece holds no job text, so it is compared with
  /// this job and with those seen so far. What matches no job stays as it is. `configuration` is
  /// null if the file belongs to none of this job's configurations.
  void upgrade(const Datasets& file, const Configuration* configuration, StoredSteps& stored);

  /// The lattice of the configuration with this name and fingerprint, if its job still finds it.
  std::optional<Coordinate> lattice_of(const Datasets& file, const std::string& configuration,
                                       const std::string& gauge_fingerprint);

 private:
  struct Translation;

  const Translation* translation_of(const JobText& text);
  std::vector<const Translation*> candidates(const Datasets& file);

  const Job& job_;
  std::map<JobText, std::unique_ptr<Translation>> translations_;  ///< null if it cannot be read
  std::map<JobText, Ensemble> ensembles_;
};

}  // namespace modqcd

#pragma once

#include <filesystem>
#include <vector>

#include "campaign/stored_steps.hpp"
#include "io/large_datasets.hpp"
#include "schedule/job.hpp"

namespace modqcd {

/// Decides which results of a configuration go into separate files; see io/large_datasets.hpp.
class LargeResults {
 public:
  LargeResults(const Job& job, int configuration);

  /// Writes what is too large to go through the coordinator, and leaves tables in its place. The
  /// leader of the group that ran the step calls it.
  void set_aside(int step, StepResults& results) const;

  /// Throws a DamagedFile as io::Parts::check does.
  void check(const StepResults& results, std::filesystem::file_time_type trusted_until) const;

  /// Where some steps have set a dataset aside, does so for the others. They may have run when the
  /// job was smaller or had another limit.
  void make_uniform(std::vector<StoredStep>& steps) const;

  /// As complete_results. It reads the large datasets for that, unless their measurement has
  /// declared that it does without them.
  void complete(Datasets& file) const;

  void remove_unlisted(const Datasets& file) const { parts_.remove_unlisted(file); }

 private:
  void replace_by_table(const std::string& path, Datasets& datasets) const;

  const Job& job_;
  const Configuration& configuration_;
  io::Parts parts_;
};

}  // namespace modqcd

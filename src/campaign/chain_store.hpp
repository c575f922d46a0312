#pragma once

#include <vector>

#include "io/chain_history.hpp"
#include "schedule/job.hpp"

namespace modqcd {

/// What the chains of a job have on disk. A configuration's file and its rows of the history are
/// written by different groups, in any order; it counts as made only when both are there.
class ChainStore {
 public:
  /// Only reads. Throws an InputError if the directory holds other chains than the job's.
  explicit ChainStore(const Job& job);

  /// A configuration whose file has gone is not generated again if it has results.
  [[nodiscard]] bool must_generate(const Configuration& configuration, bool has_results) const;

  /// These two need the DirectoryLock. The first gives each new chain an empty history, which
  /// tells a later run that the configurations beside it are the chain's own.
  void claim_folders() const;
  /// `rows` are the results of the step that made the configuration.
  void extend(const Configuration& configuration, const Datasets& rows);

 private:
  [[nodiscard]] std::filesystem::path folder(int chain) const;
  [[nodiscard]] io::ChainHistory read_own(int chain) const;
  void write(int chain) const;

  const Job& job_;
  std::vector<io::ChainHistory> histories_;
};

/// Gives the job a chain for each HMC group, unless the directory's chains are to be continued.
void fit_chains_to_groups(Job& job, const std::vector<Roles>& groups);

}  // namespace modqcd

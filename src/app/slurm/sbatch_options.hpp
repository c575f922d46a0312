#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>
#include <vector>

#include "app/slurm/script.hpp"

namespace modqcd::app {

/// The options of `plan` that write an sbatch script.
class SbatchOptions {
 public:
  /// The parser keeps references to this object.
  void add_to(CLI::App& parser);

  /// Does nothing without --sbatch. Refuses solver groups whose ranks need more than
  /// `bytes_per_rank`.
  void write_script(const Job& job, const std::string& job_file,
                    std::optional<double> bytes_per_rank) const;

 private:
  [[nodiscard]] Submission submission_for(const Job& job, const std::string& job_file) const;

  std::string path_;
  std::vector<std::vector<std::string>> partitions_;
  Submission settings_;
};

}  // namespace modqcd::app

#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>
#include <vector>

#include "app/slurm/script.hpp"
#include "app/slurm/site.hpp"

namespace modqcd::app {

/// The options of `plan` that describe nodes, and write an sbatch script for them.
class SbatchOptions {
 public:
  /// The parser keeps references to this object.
  void add_to(CLI::App& parser);

  /// The components that --partition has given, with their roles in the job. There may be none.
  [[nodiscard]] std::vector<Component> components(const Job& job) const;

  [[nodiscard]] bool wants_script() const { return !path_.empty(); }
  void write_script(const Job& job, const std::string& job_file) const;

 private:
  [[nodiscard]] Submission submission_for(const Job& job, const std::string& job_file) const;

  std::string path_;
  std::vector<std::vector<std::string>> partitions_;
  Site site_;
  Submission settings_;
  std::optional<int> stripes_;
};

}  // namespace modqcd::app

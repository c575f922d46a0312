#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/dataset.hpp"
#include "campaign/unchecked_tails.hpp"
#include "io/result_directory.hpp"
#include "report/mixture.hpp"

namespace modqcd::report {

/// The results in a job's directory and its chains' folders, in natural order. Other HDF5 files are
/// left out. A missing directory or a damaged file is an InputError.
std::vector<io::ResultFile> finished_results(const std::filesystem::path& directory);

/// Reads result files, and notes what whoever analyses them together should know.
class ResultReader {
 public:
  /// Throws an InputError if the file lacks any dataset that its steps have stored.
  Datasets read(const io::ResultFile& file);

  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  MixtureCheck mixture_;
  UncheckedTails tails_;
};

/// The names of the measurements that have a dataset called `leaf`.
std::vector<std::string> measurements_with(const Datasets& datasets, const std::string& leaf);

}  // namespace modqcd::report

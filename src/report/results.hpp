#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/dataset.hpp"
#include "io/result_directory.hpp"

namespace modqcd::report {

/// The results in a job's directory and its chains' folders, in natural order. Other HDF5 files are
/// left out. A missing directory or a damaged file is an InputError.
std::vector<io::ResultFile> finished_results(const std::filesystem::path& directory);

class MixtureCheck;

/// Throws an InputError if the file lacks any dataset that its steps have stored.
Datasets read_results(const io::ResultFile& file, MixtureCheck& mixture);

/// The names of the measurements that have a dataset called `leaf`.
std::vector<std::string> measurements_with(const Datasets& datasets, const std::string& leaf);

}  // namespace modqcd::report

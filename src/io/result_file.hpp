#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "base/dataset.hpp"

/// The HDF5 files of docs/results.md. One rank reads or writes a whole file, from any thread.
namespace modqcd::io {

inline constexpr std::int64_t result_format_version = 1;

/// Writes the datasets and "job/format_version". The file appears, or replaces an older one, only
/// once it is complete and on disk. Until then it has a hidden name in `scratch_directory`, which
/// must be on the same file system and is by default the file's own. Both directories must exist.
void write_result_file(const std::filesystem::path& path, const Datasets& datasets,
                       const std::filesystem::path& scratch_directory = {});

/// Gives back what write_result_file was given. A file that is damaged, foreign or of a later
/// format is an InputError.
/// With a `prefix`, only the datasets whose paths start with it are read.
Datasets read_result_file(const std::filesystem::path& path, std::string_view prefix = {});

}  // namespace modqcd::io

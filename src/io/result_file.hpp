#pragma once

#include <cstdint>
#include <filesystem>

#include "base/dataset.hpp"

/// The HDF5 files of docs/results.md. One rank reads or writes a whole file, from any thread.
namespace modqcd::io {

inline constexpr std::int64_t result_format_version = 2;
inline constexpr const char* format_version_path = "job/format_version";

/// Writes the datasets, the format's version and the checksums. The file appears, or replaces an
/// older one, only once it is complete and on disk. Until then it has a hidden name in
/// `scratch_directory`, which must be on the same file system and is by default the file's own.
/// Both directories must exist. Each table of large_datasets.hpp gets its virtual dataset.
void write_result_file(const std::filesystem::path& path, const Datasets& datasets,
                       const std::filesystem::path& scratch_directory = {});

/// Gives back what write_result_file was given, and the numbers and texts that a user has added.
/// A file that is damaged or foreign is a DamagedFile, and one of a later format an InputError.
Datasets read_result_file(const std::filesystem::path& path);

/// Whether the file has the seal that write_result_file gives it.
bool is_sealed(const std::filesystem::path& path);

enum class Hdf5Content {
  results,        ///< of one configuration
  other_of_ours,  ///< a collection, a chain's history or a field
  foreign
};

/// Throws a DamagedFile if it cannot tell.
Hdf5Content content_of(const std::filesystem::path& path);

}  // namespace modqcd::io

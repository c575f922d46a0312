#pragma once

#include <filesystem>
#include <functional>

#include "base/dataset.hpp"

/// The results of many configurations in one file, as in docs/report.md.
namespace modqcd::io {

/// Writes the datasets that `read` gives for 0 to `count` - 1, each with that index as a new first
/// axis. It holds one set at a time. Entries that a set lacks are NaN, -1 or empty text. The file
/// appears only once it is complete.
void write_collection(const std::filesystem::path& path, std::size_t count,
                      const std::function<Datasets(std::size_t index)>& read);

/// After a full disk, HDF5 crashes when it tidies up at exit. A program that writes a collection
/// calls this before all other use of HDF5.
void skip_hdf5_clean_up();

}  // namespace modqcd::io

#pragma once

#include "io/fields/field_file.hpp"

/// HDF5 files that gather several fields, as lalibe's do.
namespace modqcd::io {

/// What would keep a field from being added to a file that exists, in words that follow "which".
std::optional<std::string> why_not_addable(const std::filesystem::path& path);

/// write_field_file, to the dataset of that path. The file keeps all else that it has, and is
/// replaced only once the new one is complete, so one rank copies it each time. Collective.
void add_to_hdf5_file(const std::filesystem::path& path, const std::string& dataset,
                      const Lattice& lattice, const SiteRecords& records,
                      const WriteOptions& options);

}  // namespace modqcd::io

#pragma once

#include "io/fields/field_file.hpp"

/// HDF5 files that gather several fields, as lalibe's do.
namespace modqcd::io {

/// Says why no field can be added to an existing file, if so. The words continue "..., which".
std::optional<std::string> why_not_addable(const std::filesystem::path& path);

/// Writes a field as one dataset of an HDF5 file, and keeps the file's other content. One rank
/// copies the file each time, and the copy replaces it once it is complete. Collective.
void add_to_hdf5_file(const std::filesystem::path& path, const std::string& dataset,
                      const Lattice& lattice, const SiteRecords& records,
                      const WriteOptions& options);

}  // namespace modqcd::io

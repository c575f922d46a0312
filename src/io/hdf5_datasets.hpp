#pragma once

#include "base/dataset.hpp"
#include "io/hdf5.hpp"

/// Datasets in an open HDF5 file. Complex numbers are a compound {r, i}, which h5py reads as
/// complex, and text is variable-length UTF-8.
namespace modqcd::io::hdf5 {

/// Creates the groups on its path too.
void write_dataset(const Handle& file, const std::string& path, const Dataset& dataset);

Dataset read_dataset(const Handle& file, const std::string& path);

std::vector<std::string> dataset_paths(const Handle& file);

}  // namespace modqcd::io::hdf5

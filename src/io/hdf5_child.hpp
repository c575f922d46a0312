#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "io/hdf5.hpp"
#include "io/input_file.hpp"

namespace modqcd::io::hdf5 {

/// Whether HDF5 keeps checksums of the file's structures, but for those of variable-length text.
bool has_checked_layout(InputFile& file);

/// Runs `read` on a file that has no checksum. HDF5 may crash or loop on a damaged file, so a child
/// process opens it, with processor time in proportion to its size. If the child dies or `read`
/// throws, this throws a Failure. `read` must take no lock, not even Access. A child that is
/// `patience` seconds late by the clock is replaced, with a warning and more time. The third such
/// child in a row gives an Error, which does not call the file damaged.
std::string read_in_child(const std::filesystem::path& path,
                          const std::function<std::string(const Handle& file)>& read,
                          double patience = 30);

}  // namespace modqcd::io::hdf5

#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "io/hdf5.hpp"
#include "io/input_file.hpp"

namespace modqcd::io::hdf5 {

/// Whether HDF5 keeps checksums of the file's structures, but for those of variable-length text.
bool has_checked_layout(InputFile& file);

/// What `read` makes of a file for which no checksum vouches. HDF5 may crash or spin on a damaged
/// one, so a child process opens it, with processor time in proportion to its size. That child's
/// death, and any exception of `read`, is a Failure here. `read` must take no lock, not even
/// Access. A child that takes `patience` seconds longer than that by the clock is replaced, with a
/// warning and more time. The third in a row is an Error, which does not call the file damaged.
std::string read_in_child(const std::filesystem::path& path,
                          const std::function<std::string(const Handle& file)>& read,
                          double patience = 30);

}  // namespace modqcd::io::hdf5

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/geometry.hpp"

/// Short texts that differ whenever what they stand for differs. They are stored, so a later
/// release must compute the same ones.
namespace modqcd::io {

/// Sixteen hexadecimal digits.
std::string fingerprint(std::string_view bytes);

/// Of a gauge file's size and both its ends, where every format keeps its header and checksum.
/// Empty if the file cannot be read. An empty path stands for the unit field on `lattice`.
std::string gauge_file_fingerprint(const std::filesystem::path& path, const Coordinate& lattice);

}  // namespace modqcd::io

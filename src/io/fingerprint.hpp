#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/site_records.hpp"
#include "fields/lattice.hpp"

/// Short texts that differ whenever what they stand for differs. They are stored, so a later
/// release must compute the same ones.
namespace modqcd::io {

/// Sixteen hexadecimal digits.
std::string fingerprint(std::string_view bytes);

/// Of a gauge file's size and both its ends, where every format keeps its header and checksum.
/// Empty if the file cannot be read. An empty path stands for the unit field on `lattice`.
std::string gauge_file_fingerprint(const std::filesystem::path& path, const Coordinate& lattice);

/// Of the numbers of a field in memory, whatever its file's format and its decomposition.
/// Collective.
std::uint64_t field_checksum(const SiteRecords& records, const Lattice& lattice);

/// The same, of the first two rows of each link. They decide the third, whose last bits depend on
/// the processor if it was rebuilt from them. Collective.
std::uint64_t links_checksum(const SiteRecords& links, const Lattice& lattice);

/// Differs whenever the file has been written, touched or replaced. Empty if it is not there.
std::string file_stamp(const std::filesystem::path& path);

}  // namespace modqcd::io

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/site_records.hpp"
#include "fields/lattice.hpp"

/// A fingerprint is a short hash that changes whenever the thing that it describes changes. They
/// are stored, so a later release must compute the same ones.
namespace modqcd::io {

/// Sixteen hexadecimal digits.
std::string fingerprint(std::string_view bytes);

/// Hashes a gauge file's size and both its ends, where every format has its header and checksum. It
/// is empty if the file cannot be read. An empty path means the unit field on `lattice`.
std::string gauge_file_fingerprint(const std::filesystem::path& path, const Coordinate& lattice);

/// A checksum of the numbers of a field in memory. It depends neither on the file's format nor on
/// the decomposition. Collective.
std::uint64_t field_checksum(const SiteRecords& records, const Lattice& lattice);

/// The same, of the first two rows of each link. They decide the third, whose last bits depend on
/// the processor if it was rebuilt from them. Collective.
std::uint64_t links_checksum(const SiteRecords& links, const Lattice& lattice);

/// Differs whenever the file has been written, touched or replaced. Empty if it is not there.
std::string file_stamp(const std::filesystem::path& path);

}  // namespace modqcd::io

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "base/geometry.hpp"
#include "comm/communicator.hpp"

namespace modqcd::io {

/// zlib's CRC-32. `so_far` is that of the bytes before these.
std::uint32_t crc_of(std::span<const std::byte> bytes, std::uint32_t so_far = 0);

/// The checksum of a field file. Sites may be added in any order, and on any rank.
struct Checksum {
  enum class Kind {
    none,
    nersc,   ///< a is the sum of all 32-bit words
    scidac,  ///< the XOR of each site's CRC-32, rotated left by its index modulo 29 (a) and 31 (b)
    milc     ///< the same, of each 32-bit word
  };

  Kind kind = Kind::none;
  std::uint32_t a = 0;
  std::uint32_t b = 0;

  /// Takes in consecutive sites, as they are in the file.
  void add(std::span<const std::byte> stored, SiteIndex first_site, std::size_t site_bytes,
           std::endian byte_order);

  /// The checksum of the sites of all ranks. Collective.
  [[nodiscard]] Checksum combined(const comm::Communicator& communicator) const;

  /// One or two words of eight hexadecimal digits.
  [[nodiscard]] std::string to_string() const;

  explicit operator bool() const { return kind != Kind::none; }
  bool operator==(const Checksum&) const = default;
};

}  // namespace modqcd::io

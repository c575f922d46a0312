#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "comm/communicator.hpp"

namespace modqcd::io {

/// The checksum of a field file. Sites may be added in any order, and on any rank.
class Checksum {
 public:
  /// NERSC's sum, modulo 2^32, of all 32-bit words.
  explicit Checksum(std::uint32_t sum = 0) : sum_(sum) {}

  /// Takes in whole sites, as they are in the file.
  void add(std::span<const std::byte> stored, std::endian byte_order);

  /// The checksum of the sites of all ranks. Collective.
  [[nodiscard]] Checksum combined(const comm::Communicator& communicator) const;

  [[nodiscard]] std::string to_string() const;

  bool operator==(const Checksum&) const = default;

 private:
  std::uint32_t sum_;
};

}  // namespace modqcd::io

#pragma once

#include <bit>
#include <cstddef>
#include <span>

namespace modqcd::io {

/// How a file stores the numbers that are doubles in memory.
struct Encoding {
  int precision = 64;  ///< 32 or 64 bits; or 8, for records of plain bytes, which stay as they are
  std::endian byte_order = std::endian::big;
  int rows = 3;  ///< 2 for links whose third row is left out

  [[nodiscard]] std::size_t stored_bytes(std::size_t reals) const {
    return reals * rows / 3 * precision / 8;
  }

  /// A missing third row is rebuilt in double.
  void decode(std::span<const std::byte> stored, std::span<double> reals) const;
  void encode(std::span<const double> reals, std::span<std::byte> stored) const;

  bool operator==(const Encoding&) const = default;
};

inline constexpr Encoding plain_bytes{8, std::endian::little};

}  // namespace modqcd::io

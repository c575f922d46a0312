#pragma once

#include <bit>
#include <cstddef>
#include <span>

#include "base/geometry.hpp"

namespace modqcd::io {

/// In memory a site's links are doubles [direction][row][column][re, im].
inline constexpr std::size_t link_reals = 18;
inline constexpr std::size_t site_link_reals = dimensions * link_reals;

/// How a file stores the links of a site.
struct LinkEncoding {
  int precision = 64;  ///< 32 or 64 bits
  std::endian byte_order = std::endian::big;
  int rows = 3;  ///< 2 if the third is left out

  [[nodiscard]] std::size_t site_bytes() const {
    return site_link_reals / 3 * rows * precision / 8;
  }
};

/// Converts whole sites to their form in memory. A missing third row is rebuilt in double.
void decode_links(const LinkEncoding& encoding, std::span<const std::byte> stored,
                  std::span<double> links);

}  // namespace modqcd::io

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace modqcd::io {

/// The 32-bit or 64-bit number that is stored at any address, in the given byte order.
template <class T>
T load(const std::byte* address, std::endian byte_order) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8);
  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> bits;
  std::memcpy(&bits, address, sizeof bits);
  if (byte_order != std::endian::native) {
    if constexpr (sizeof(T) == 4) {
      bits = __builtin_bswap32(bits);
    } else {
      bits = __builtin_bswap64(bits);
    }
  }
  return std::bit_cast<T>(bits);
}

}  // namespace modqcd::io

#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

/// 32-bit and 64-bit numbers at any address, in a given byte order.
namespace modqcd::io {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

inline std::uint32_t reordered(std::uint32_t bits, std::endian byte_order) {
  return byte_order == std::endian::native ? bits : __builtin_bswap32(bits);
}

inline std::uint64_t reordered(std::uint64_t bits, std::endian byte_order) {
  return byte_order == std::endian::native ? bits : __builtin_bswap64(bits);
}

template <class T>
T load(const void* address, std::endian byte_order) {
  BitsOf<T> bits;
  std::memcpy(&bits, address, sizeof bits);
  return std::bit_cast<T>(reordered(bits, byte_order));
}

template <class T>
void store(void* address, T value, std::endian byte_order) {
  const auto bits = reordered(std::bit_cast<BitsOf<T>>(value), byte_order);
  std::memcpy(address, &bits, sizeof bits);
}

template <class T>
void append(std::string& bytes, T value, std::endian byte_order) {
  bytes.resize(bytes.size() + sizeof value);
  store(&bytes[bytes.size() - sizeof value], value, byte_order);
}

}  // namespace modqcd::io

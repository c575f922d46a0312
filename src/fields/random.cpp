// Users' sources must stay the same from release to release: change nothing that alters a number.
#include "fields/random.hpp"

#include <Random123/philox.h>

#include <numbers>

namespace modqcd {
namespace {

/// FNV-1a
std::uint64_t hash(std::string_view text) {
  std::uint64_t value = 0xcbf29ce484222325;
  for (const char letter : text)
    value = (value ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return value;
}

}  // namespace

CountedRandom::CountedRandom(std::uint64_t seed, std::string_view label)
    : key_{seed, hash(label)} {}

std::uint64_t CountedRandom::bits(std::uint64_t stream, std::uint64_t counter) const {
  return r123::Philox4x64()({{counter, stream, 0, 0}}, {{key_[0], key_[1]}})[0];
}

std::complex<double> CountedRandom::z2(std::uint64_t stream, SiteIndex site) const {
  constexpr double size = std::numbers::sqrt2 / 2;
  const std::uint64_t signs = bits(stream, site);
  return {(signs & 1) != 0 ? -size : size, (signs & 2) != 0 ? -size : size};
}

// A Feistel network on pairs of digits shuffles base² numbers. Repeating it until the outcome is
// below `size` leaves a permutation of those.
SiteIndex CountedRandom::permuted(SiteIndex index, SiteIndex size) const {
  constexpr int rounds = 12;
  std::uint64_t base = 16;
  while (base * base < static_cast<std::uint64_t>(size)) base *= 2;
  do {
    std::uint64_t high = index / base;
    std::uint64_t low = index % base;
    for (int round = 0; round < rounds; round += 2) {
      high = (high + bits(round, low)) % base;
      low = (low + bits(round + 1, high)) % base;
    }
    index = static_cast<SiteIndex>(high * base + low);
  } while (index >= size);
  return index;
}

}  // namespace modqcd

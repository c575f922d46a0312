// Users' sources must stay the same from release to release: change nothing that alters a number.
#include "fields/noise/counted_random.hpp"

#include "fields/noise/philox.hpp"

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
  return Philox{key_}.bits({counter, stream, 0, 0})[0];
}

std::complex<double> CountedRandom::z2(std::uint64_t stream, SiteIndex site) const {
  const ComplexDouble z = Philox{key_}.z2({static_cast<std::uint64_t>(site), stream, 0, 0});
  return {z.re, z.im};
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

#pragma once

#include <cstdint>
#include <string>

#include "chroma/element.hpp"
#include "chroma/writer.hpp"

namespace modqcd::chroma {

/// Chroma's random numbers: s ← a s mod 2⁴⁷. A random field takes one step for each site in
/// canonical order and one more, so it is the same on every process grid.
class Generator {
 public:
  /// With Chroma's default seed.
  Generator() = default;
  /// From a <Seed> of four 12-bit digits, lowest first, or from the element that holds one.
  explicit Generator(const Element& seed);

  /// The number in [0, 1] that the next random field has at a global position.
  [[nodiscard]] double at(const Coordinate& x, const Coordinate& lattice) const;
  /// The generator once so many fields have been drawn.
  [[nodiscard]] Generator after(int fields, const Coordinate& lattice) const;

  /// Adds <RNG>.
  void write(const Writer& parent) const;
  [[nodiscard]] std::array<int, 4> digits() const;

  bool operator==(const Generator&) const = default;

 private:
  std::uint64_t state_ = 11;
};

}  // namespace modqcd::chroma

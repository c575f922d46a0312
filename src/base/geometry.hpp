#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace modqcd {

inline constexpr int dimensions = 4;
inline constexpr int time_direction = 3;

/// A position or a set of extents, in the order x, y, z, t.
using Coordinate = std::array<int, dimensions>;

/// Counts and numbers sites.
using SiteIndex = std::int64_t;

constexpr SiteIndex volume(const Coordinate& extents) {
  return SiteIndex{extents[0]} * extents[1] * extents[2] * extents[3];
}

/// The canonical order: x runs fastest.
constexpr SiteIndex canonical_index(const Coordinate& x, const Coordinate& extents) {
  return x[0] + extents[0] * (x[1] + extents[1] * (x[2] + extents[2] * SiteIndex{x[3]}));
}

constexpr Coordinate canonical_coordinate(SiteIndex index, const Coordinate& extents) {
  Coordinate x{};
  for (int mu = 0; mu < dimensions; ++mu) {
    x[mu] = static_cast<int>(index % extents[mu]);
    index /= extents[mu];
  }
  return x;
}

/// A block of sites of the global lattice. It may be empty.
struct Box {
  Coordinate origin{};
  Coordinate extents{};

  [[nodiscard]] constexpr SiteIndex sites() const { return volume(extents); }

  [[nodiscard]] constexpr bool contains(const Coordinate& x) const {
    for (int mu = 0; mu < dimensions; ++mu) {
      if (x[mu] < origin[mu] || x[mu] >= origin[mu] + extents[mu]) return false;
    }
    return true;
  }

  bool operator==(const Box&) const = default;
};

Box intersection(const Box& a, const Box& b);

/// "8x8x8x16", or with another separator.
std::string to_string(const Coordinate& x, const std::string& separator = "x");

}  // namespace modqcd

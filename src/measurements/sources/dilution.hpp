#pragma once

#include "base/geometry.hpp"
#include "base/parameter.hpp"

namespace modqcd {

/// How each hit of a "z2_volume" source is cut into entries that cover the lattice between them.
class Dilution {
 public:
  /// From a source's table. One without `time_dilution` and `space_dilution` is not cut.
  Dilution(const Parameter& source, const Coordinate& lattice);

  /// The distance between an entry's sites in each direction.
  [[nodiscard]] const Coordinate& periods() const { return periods_; }
  /// The number of entries in one hit.
  [[nodiscard]] int parts() const { return static_cast<int>(volume(periods_)); }
  /// The number of the entry that covers a site. Time runs fastest, and then x, y and z.
  [[nodiscard]] int part_at(const Coordinate& x) const;

 private:
  Coordinate periods_{1, 1, 1, 1};
};

}  // namespace modqcd

#pragma once

#include <vector>

#include "base/geometry.hpp"

namespace modqcd {

/// How a stencil should walk a box so that it finds its neighbours in cache.
struct Tiling {
  /// The box is cut into columns that run along all of t, with at most this many sites in a time
  /// slice. Three such slices should fit the cache.
  SiteIndex column_area;
  /// A column is walked in blocks of this shape.
  Coordinate block;
  /// A neighbour is taken to have left the nearest large cache after this many more sites.
  int cached_sites;
};

/// Every position in a box of these extents, in the order of the walk.
std::vector<Coordinate> tiled_order(const Coordinate& extents, const Tiling& tiling);

}  // namespace modqcd

#pragma once

#include <vector>

#include "base/decomposition.hpp"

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

  bool operator==(const Tiling&) const = default;
};

/// Every position in a box of these extents, in the order of the walk.
std::vector<Coordinate> tiled_order(const Coordinate& extents, const Tiling& tiling);

/// Lays a rank's box over itself, so that the lanes of a CPU's vectors hold sites far apart.
///
/// A shift by half the box in some directions undoes itself. Two such shifts and their sum take the
/// first quarter of the box to the other three, and even extents always have two that keep the
/// parity. Lane l holds the sites that shift l reaches, and shifts add as their numbers do under
/// xor. So a hop that leaves the first quarter comes back into it with its lanes swapped by an xor.
///
/// A third shift that keeps the parity exists too, and a fourth if all extents are multiples of 4.
class Folding {
 public:
  /// `folds` is 4, 8 or 16, or 1 for a box that stays as it is. If 16 is asked for and the box has
  /// no fourth shift, it gets 8. The local extents must be even.
  Folding(const Decomposition& decomposition, int folds);

  [[nodiscard]] int folds() const { return static_cast<int>(shifts_.size()); }
  /// Of the part of the box that is in lane 0.
  [[nodiscard]] const Coordinate& extents() const { return extents_; }

  /// The site in one lane of a position of that part.
  [[nodiscard]] Coordinate unfolded(Coordinate x, int lane) const;

 private:
  void fold_again(const Coordinate& grid);

  Coordinate box_;
  Coordinate extents_;
  std::vector<unsigned> shifts_{0};  ///< by lane, with a bit for each direction
};

}  // namespace modqcd

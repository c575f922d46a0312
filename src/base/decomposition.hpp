#pragma once

#include <optional>
#include <vector>

#include "base/geometry.hpp"

namespace modqcd {

/// A lattice cut into one box per rank. Ranks fill the process grid in canonical order. Where the
/// grid does not divide an extent, boxes differ by one site in that direction.
struct Decomposition {
  Coordinate lattice{};
  Coordinate grid{1, 1, 1, 1};

  [[nodiscard]] int ranks() const { return static_cast<int>(volume(grid)); }
  [[nodiscard]] Box box(int rank) const;

  /// The rank `step` places along `direction` from `rank`, periodically.
  [[nodiscard]] int neighbour(int rank, int direction, int step) const;

  /// Whether all boxes are equal and have even extents, as the solver needs.
  [[nodiscard]] bool is_even() const;

  bool operator==(const Decomposition&) const = default;
};

/// The process grids of `ranks` ranks that give even local extents, smallest halo first.
std::vector<Coordinate> even_grids(const Coordinate& lattice, int ranks);

/// Uses the requested grid, or the best one. An InputError lists the grids that fit.
Decomposition even_decomposition(const Coordinate& lattice, int ranks,
                                 const std::optional<Coordinate>& requested_grid = {});

/// For work that needs no even extents. Any number of ranks will do; some boxes may be empty.
Decomposition any_decomposition(const Coordinate& lattice, int ranks);

}  // namespace modqcd

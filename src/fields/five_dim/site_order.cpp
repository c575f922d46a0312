#include "fields/five_dim/site_order.hpp"

#include <bit>
#include <limits>

namespace modqcd {
namespace {

/// Cuts a box into tiles, smaller ones at its far ends, and visits them in canonical order.
template <class Visit>
void for_each_tile(const Box& box, const Coordinate& shape, const Visit& visit) {
  const auto end = [&](int mu) { return box.origin[mu] + box.extents[mu]; };
  for (int t = box.origin[3]; t < end(3); t += shape[3]) {
    for (int z = box.origin[2]; z < end(2); z += shape[2]) {
      for (int y = box.origin[1]; y < end(1); y += shape[1]) {
        for (int x = box.origin[0]; x < end(0); x += shape[0]) visit(Box{{x, y, z, t}, shape});
      }
    }
  }
}

/// The cross-section with the fewest cut faces for each site: their neighbours are read twice.
Coordinate column_shape(const Coordinate& extents, SiteIndex area) {
  Coordinate best{2, 2, 2, extents[3]};
  double least_surface = std::numeric_limits<double>::infinity();
  for (int x = extents[0]; x > 0; x -= 2) {
    for (int y = extents[1]; y > 0; y -= 2) {
      for (int z = extents[2]; z > 0; z -= 2) {
        const Coordinate shape{x, y, z, extents[3]};
        double surface = 0;
        for (int mu = 0; mu < time_direction; ++mu) {
          const int pieces = (extents[mu] + shape[mu] - 1) / shape[mu];
          if (pieces > 1) surface += static_cast<double>(pieces) / extents[mu];
        }
        if (volume({x, y, z, 1}) <= area && surface < least_surface) {
          best = shape;
          least_surface = surface;
        }
      }
    }
  }
  return best;
}

constexpr unsigned all_directions = (1U << dimensions) - 1;

bool includes(unsigned directions, int mu) {
  return (directions >> mu & 1) != 0;
}

bool keeps_parity(unsigned shift, const Coordinate& box) {
  int steps = 0;
  for (int mu = 0; mu < dimensions; ++mu) steps += includes(shift, mu) ? box[mu] / 2 : 0;
  return steps % 2 == 0;
}

/// A hop across a fold costs a copy. A fold in a direction that is split doubles its halos too, and
/// one in time does not help the time slices to fit the cache.
double cost_of_folding(unsigned directions, const Coordinate& box, const Coordinate& grid) {
  constexpr double halo_cost = 16;
  constexpr double time_cost = 4;
  double cost = 0;
  for (int mu = 0; mu < dimensions; ++mu) {
    if (!includes(directions, mu)) continue;
    cost += (grid[mu] > 1 ? halo_cost : mu == time_direction ? time_cost : 1) / box[mu];
  }
  return cost;
}

}  // namespace

Folding::Folding(const Decomposition& decomposition, int folds)
    : box_(decomposition.box(0).extents), extents_(box_) {
  if (folds == 1) return;
  double least_cost = std::numeric_limits<double>::infinity();
  for (unsigned a = all_directions; a > 0; --a) {
    for (unsigned b = a - 1; b > 0; --b) {
      // Each shift needs a direction of its own, in which it halves the box.
      if ((b & ~a) == 0 || !keeps_parity(a, box_) || !keeps_parity(b, box_)) continue;
      const double cost = cost_of_folding(a | b, box_, decomposition.grid);
      if (cost >= least_cost) continue;
      least_cost = cost;
      shifts_ = {0, a, b, a ^ b};
    }
  }
  extents_[std::countr_zero(shifts_[1] & ~shifts_[2])] /= 2;
  extents_[std::countr_zero(shifts_[2] & ~shifts_[1])] /= 2;
  for (int wanted = 8; wanted <= folds; wanted *= 2) fold_again(decomposition.grid);
}

/// Adds the cheapest shift in the directions that are still whole, if there is one.
void Folding::fold_again(const Coordinate& grid) {
  unsigned shifted = 0;
  for (const unsigned shift : shifts_) shifted |= shift;
  unsigned halved = 0;
  for (int mu = 0; mu < dimensions; ++mu) halved |= extents_[mu] < box_[mu] ? 1U << mu : 0;

  unsigned best = 0;
  double least_cost = std::numeric_limits<double>::infinity();
  for (unsigned shift = 1; shift <= all_directions; ++shift) {
    const double cost = cost_of_folding(shifted | shift, box_, grid);
    if ((shift & halved) != 0 || !keeps_parity(shift, box_) || cost >= least_cost) continue;
    least_cost = cost;
    best = shift;
  }
  if (best == 0) return;
  extents_[std::countr_zero(best)] /= 2;
  for (const unsigned shift : std::vector(shifts_)) shifts_.push_back(shift ^ best);
}

Coordinate Folding::unfolded(Coordinate x, int lane) const {
  for (int mu = 0; mu < dimensions; ++mu) {
    if (includes(shifts_[lane], mu)) x[mu] = (x[mu] + box_[mu] / 2) % box_[mu];
  }
  return x;
}

std::vector<Coordinate> tiled_order(const Coordinate& extents, const Tiling& tiling) {
  const Box whole{{}, extents};
  std::vector<Coordinate> order;
  order.reserve(whole.sites());
  for_each_tile(whole, column_shape(extents, tiling.column_area), [&](const Box& tile) {
    const Box column = intersection(tile, whole);
    for_each_tile(column, tiling.block, [&](const Box& block) {
      for_each_tile(intersection(block, column), {1, 1, 1, 1},
                    [&](const Box& site) { order.push_back(site.origin); });
    });
  });
  return order;
}

}  // namespace modqcd

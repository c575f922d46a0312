#include "fields/five_dim/checkerboard.hpp"

#include <algorithm>
#include <limits>

#include "base/errors.hpp"

namespace modqcd {
namespace {

std::vector<std::uint8_t> find_cold_hops(std::span<const Neighbours> neighbours, int cached_sites) {
  std::vector<std::uint8_t> cold(neighbours.size());
  std::vector<int> evicted_after(neighbours.size(), -1);
  for (int site = 0; site < static_cast<int>(neighbours.size()); ++site) {
    for (int hop = 0; hop < hops; ++hop) {
      const int neighbour = neighbours[site].site[hop];
      if (neighbour < 0) continue;
      if (site > evicted_after[neighbour]) cold[site] |= 1U << hop;
      evicted_after[neighbour] = site + cached_sites;
    }
  }
  return cold;
}

}  // namespace

Checkerboard::Checkerboard(const Lattice& lattice, const Tiling& tiling) : lattice_(lattice) {
  const Coordinate extents = lattice.local_box().extents;
  if (!lattice.decomposition.is_even()) {
    throw InputError("the solver needs even local extents, but the " +
                     to_string(lattice.extents()) + " lattice is on the grid " +
                     to_string(lattice.decomposition.grid, " "));
  }
  if (volume(extents) > std::numeric_limits<int>::max() / hops) {
    throw InputError("a local lattice of " + to_string(extents) + " is too large; use more ranks");
  }
  sites_ = static_cast<int>(volume(extents) / 2);

  Box interior{{}, extents};
  for (int hop = 0; hop < hops; ++hop) {
    const int mu = direction_of(hop);
    if (!lattice.is_split(mu)) continue;
    faces_.push_back({hop, halo_sites_, sites_ / extents[mu]});
    halo_sites_ += faces_.back().sites;
    interior.origin[mu] = 1;
    interior.extents[mu] = extents[mu] - 2;
  }
  interior_sites_ = static_cast<int>(interior.sites() / 2);

  auto order = tiled_order(extents, tiling);
  std::stable_partition(order.begin(), order.end(),
                        [&](const Coordinate& x) { return interior.contains(x); });

  // Boxes begin on even sites, so that local and global parity agree.
  std::array<std::vector<Coordinate>, 2> positions;
  std::vector<std::int32_t> numbers(order.size());
  for (const Coordinate& x : order) {
    auto& same_parity = positions[(x[0] + x[1] + x[2] + x[3]) % 2];
    numbers[canonical_index(x, extents)] = static_cast<std::int32_t>(same_parity.size());
    same_parity.push_back(x);
  }
  tables_ = {tabulate(positions[0], numbers, tiling.cached_sites),
             tabulate(positions[1], numbers, tiling.cached_sites)};
}

// All ranks have equal boxes and so equal tables. The site that a neighbouring rank sends is
// therefore the one that a hop would reach here if the box were periodic.
Checkerboard::Tables Checkerboard::tabulate(std::span<const Coordinate> positions,
                                            std::span<const std::int32_t> numbers,
                                            int cached_sites) const {
  const Coordinate extents = lattice_.local_box().extents;
  std::array<int, hops> next_halo_site{};
  for (const Face& face : faces_) next_halo_site[face.hop] = face.first;

  std::vector<Neighbours> neighbours(sites_);
  std::vector<std::int32_t> halo_sources(halo_sites_);
  for (int site = 0; site < sites_; ++site) {
    for (int hop = 0; hop < hops; ++hop) {
      const int mu = direction_of(hop);
      Coordinate y = positions[site];
      y[mu] += step_of(hop);
      const bool leaves_box = y[mu] < 0 || y[mu] == extents[mu];
      if (leaves_box) y[mu] -= step_of(hop) * extents[mu];

      std::int32_t neighbour = numbers[canonical_index(y, extents)];
      if (leaves_box && lattice_.is_split(mu)) {
        halo_sources[next_halo_site[hop]] = neighbour;
        neighbour = ~next_halo_site[hop]++;
      }
      neighbours[site].site[hop] = neighbour;
    }
  }
  return {DeviceBuffer::copy_of("site positions", positions),
          DeviceBuffer::copy_of<Neighbours>("neighbour table", neighbours),
          DeviceBuffer::copy_of<std::uint8_t>("prefetch table",
                                              find_cold_hops(neighbours, cached_sites)),
          DeviceBuffer::copy_of<std::int32_t>("halo table", halo_sources)};
}

}  // namespace modqcd

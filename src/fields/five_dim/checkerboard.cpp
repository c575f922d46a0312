#include "fields/five_dim/checkerboard.hpp"

#include <algorithm>
#include <limits>

#include "base/errors.hpp"

namespace modqcd {
namespace {

Coordinate checked_box(const Lattice& lattice) {
  const Coordinate box = lattice.local_box().extents;
  if (!lattice.decomposition.is_even()) {
    throw InputError("the solver needs even local extents, but the " +
                     to_string(lattice.extents()) + " lattice is on the grid " +
                     to_string(lattice.decomposition.grid, " "));
  }
  if (volume(box) > std::numeric_limits<int>::max() / hops) {
    throw InputError("a local lattice of " + to_string(box) + " is too large; use more ranks");
  }
  return box;
}

void mark_cold_hops(std::span<const Neighbours> neighbours, int cached_sites,
                    std::span<HopFlags> flags) {
  std::vector<int> evicted_after(neighbours.size(), -1);
  for (int site = 0; site < static_cast<int>(neighbours.size()); ++site) {
    for (int hop = 0; hop < hops; ++hop) {
      const int neighbour = neighbours[site].site[hop];
      if (neighbour < 0) continue;
      if (site > evicted_after[neighbour]) flags[site].cold |= 1U << hop;
      evicted_after[neighbour] = site + cached_sites;
    }
  }
}

}  // namespace

Checkerboard::Checkerboard(const Lattice& lattice, const Tiling& tiling, int folds)
    : lattice_(lattice),
      box_(checked_box(lattice)),
      tiling_(tiling),
      folding_(lattice.decomposition, folds),
      sites_(static_cast<int>(volume(folding_.extents()) / 2)) {
  auto order = tiled_order(folding_.extents(), tiling);
  const auto boundary = std::stable_partition(order.begin(), order.end(), [&](const Coordinate& x) {
    unsigned leaving = 0;
    for (int hop = 0; hop < hops; ++hop) leaving |= lanes_that_leave(x, hop);
    return leaving == 0;
  });
  interior_sites_ = static_cast<int>(boundary - order.begin()) / 2;

  for (int hop = 0; hop < hops; ++hop) {
    const auto leaves = [&](const Coordinate& x) { return lanes_that_leave(x, hop) != 0; };
    const int face_sites = static_cast<int>(std::count_if(boundary, order.end(), leaves)) / 2;
    if (face_sites > 0) faces_.push_back({hop, halo_sites_, face_sites});
    halo_sites_ += face_sites;
  }

  // Boxes begin on even sites, so that local and global parity agree.
  std::array<std::vector<Coordinate>, 2> positions;
  std::array<std::vector<std::int32_t>, 2> seat_tables;
  seat_tables.fill(std::vector<std::int32_t>(seats()));
  for (const Coordinate& folded : order) {
    const auto p = static_cast<int>(parity_of(folded));
    for (int lane = 0; lane < folding_.folds(); ++lane) {
      const Coordinate x = folding_.unfolded(folded, lane);
      seat_tables[p][canonical_index(x, box_) / 2] = static_cast<std::int32_t>(positions[p].size());
      positions[p].push_back(x);
    }
  }
  for (const int p : {0, 1})
    tables_[p] = tabulate(positions[p], seat_tables[p], seat_tables[1 - p]);
}

/// A bit for each lane of a folded position whose hop goes to another rank.
unsigned Checkerboard::lanes_that_leave(const Coordinate& x, int hop) const {
  const int mu = direction_of(hop);
  const int edge = step_of(hop) > 0 ? box_[mu] - 1 : 0;
  unsigned lanes = 0;
  for (int lane = 0; lattice_.is_split(mu) && lane < folding_.folds(); ++lane) {
    if (folding_.unfolded(x, lane)[mu] == edge) lanes |= 1U << lane;
  }
  return lanes;
}

// All ranks have equal boxes and so equal tables. The site that a neighbouring rank sends is
// therefore the one that a hop would reach here if the box were periodic.
Checkerboard::Tables Checkerboard::tabulate(std::span<const Coordinate> positions,
                                            std::span<const std::int32_t> seats,
                                            std::span<const std::int32_t> opposite_seats) {
  const int folds = folding_.folds();
  std::array<int, hops> next_halo_site{};
  for (const Face& face : faces_) next_halo_site[face.hop] = face.first;

  std::vector<Neighbours> neighbours(sites_);
  std::vector<HopFlags> flags(sites_);
  std::vector<HaloSource> halo_sources(halo_sites_);
  for (int site = 0; site < sites_; ++site) {
    const Coordinate& x = positions[std::size_t{1} * site * folds];
    for (int hop = 0; hop < hops; ++hop) {
      const int mu = direction_of(hop);
      Coordinate y = x;
      y[mu] = (y[mu] + step_of(hop) + box_[mu]) % box_[mu];
      const int seat = opposite_seats[canonical_index(y, box_) / 2];
      const auto swap = static_cast<std::uint8_t>(seat % folds);

      if (const unsigned leaving = lanes_that_leave(x, hop)) {
        const auto staying = static_cast<std::uint16_t>(~leaving & ((1U << folds) - 1));
        has_folded_faces_ = has_folded_faces_ || staying != 0;
        halo_sources[next_halo_site[hop]] = {seat / folds, swap, staying};
        neighbours[site].site[hop] = ~next_halo_site[hop]++;
      } else {
        neighbours[site].site[hop] = seat / folds;
        flags[site].swaps |= std::uint32_t{swap} << (4 * hop);
      }
    }
  }
  mark_cold_hops(neighbours, tiling_.cached_sites, flags);
  return {DeviceBuffer::copy_of("site positions", positions),
          DeviceBuffer::copy_of("table of seats", seats),
          DeviceBuffer::copy_of<Neighbours>("neighbour table", neighbours),
          DeviceBuffer::copy_of<HopFlags>("flags of the hops", flags),
          DeviceBuffer::copy_of<HaloSource>("halo table", halo_sources)};
}

}  // namespace modqcd

#include "base/decomposition.hpp"

#include <algorithm>
#include <tuple>

#include "base/errors.hpp"

namespace modqcd {
namespace {

/// All ways to write `ranks` as a product of four factors, later directions cut first.
std::vector<Coordinate> all_grids(int ranks) {
  std::vector<int> divisors;
  for (int n = 1; n <= ranks; ++n) {
    if (ranks % n == 0) divisors.push_back(n);
  }
  std::vector<Coordinate> grids;
  for (const int x : divisors) {
    for (const int y : divisors) {
      for (const int z : divisors) {
        const SiteIndex spatial = volume({x, y, z, 1});
        if (ranks % spatial == 0) grids.push_back({x, y, z, static_cast<int>(ranks / spatial)});
      }
    }
  }
  return grids;
}

/// Orders grids by their largest box, then by that box's surface.
auto cost(const Coordinate& lattice, const Coordinate& grid) {
  Coordinate largest{};
  for (int mu = 0; mu < dimensions; ++mu) largest[mu] = (lattice[mu] + grid[mu] - 1) / grid[mu];
  SiteIndex surface = 0;
  for (int mu = 0; mu < dimensions; ++mu) {
    if (grid[mu] > 1) surface += volume(largest) / largest[mu];
  }
  return std::tuple(volume(largest), surface);
}

std::vector<Coordinate> cheapest_first(std::vector<Coordinate> grids, const Coordinate& lattice) {
  std::stable_sort(grids.begin(), grids.end(), [&](const Coordinate& a, const Coordinate& b) {
    return cost(lattice, a) < cost(lattice, b);
  });
  return grids;
}

std::string count_of_ranks(SiteIndex ranks) {
  return std::to_string(ranks) + (ranks == 1 ? " rank" : " ranks");
}

/// What to try instead: the grids that fit, or else the nearest numbers of ranks that have one.
std::string alternatives(const Coordinate& lattice, int ranks) {
  const auto grids = even_grids(lattice, ranks);
  if (grids.empty()) {
    int fewer = ranks - 1;
    while (even_grids(lattice, fewer).empty()) --fewer;
    return "no grid of " + count_of_ranks(ranks) + " fits; try " + count_of_ranks(fewer);
  }
  constexpr std::size_t most_listed = 12;
  std::string text = "these fit " + count_of_ranks(ranks) + ": ";
  for (std::size_t i = 0; i < std::min(grids.size(), most_listed); ++i) {
    text += (i == 0 ? "-geom " : ", -geom ") + to_string(grids[i], " ");
  }
  if (grids.size() > most_listed) {
    text += " and " + std::to_string(grids.size() - most_listed) + " more";
  }
  return text;
}

}  // namespace

Box Decomposition::box(int rank) const {
  const Coordinate place = canonical_coordinate(rank, grid);
  Box result;
  for (int mu = 0; mu < dimensions; ++mu) {
    const auto cut = [&](SiteIndex i) { return static_cast<int>(i * lattice[mu] / grid[mu]); };
    result.origin[mu] = cut(place[mu]);
    result.extents[mu] = cut(place[mu] + 1) - result.origin[mu];
  }
  return result;
}

int Decomposition::neighbour(int rank, int direction, int step) const {
  Coordinate place = canonical_coordinate(rank, grid);
  const int length = grid[direction];
  place[direction] = ((place[direction] + step) % length + length) % length;
  return static_cast<int>(canonical_index(place, grid));
}

bool Decomposition::is_even() const {
  for (int mu = 0; mu < dimensions; ++mu) {
    if (grid[mu] < 1 || lattice[mu] < 2 || lattice[mu] % (2 * SiteIndex{grid[mu]}) != 0) {
      return false;
    }
  }
  return true;
}

std::vector<Coordinate> even_grids(const Coordinate& lattice, int ranks) {
  auto grids = all_grids(ranks);
  std::erase_if(grids, [&](const Coordinate& g) { return !Decomposition{lattice, g}.is_even(); });
  return cheapest_first(std::move(grids), lattice);
}

Decomposition even_decomposition(const Coordinate& lattice, int ranks,
                                 const std::optional<Coordinate>& requested_grid) {
  const std::string name = "the " + to_string(lattice) + " lattice";
  if (!Decomposition{lattice}.is_even()) throw InputError(name + " must have even extents");

  const auto grids = even_grids(lattice, ranks);
  if (!requested_grid) {
    if (!grids.empty()) return {lattice, grids.front()};
    throw InputError(name + " needs even local extents: " + alternatives(lattice, ranks));
  }
  if (std::find(grids.begin(), grids.end(), *requested_grid) != grids.end()) {
    return {lattice, *requested_grid};
  }
  const std::string cause = Decomposition{lattice, *requested_grid}.is_even()
                                ? " needs " + count_of_ranks(volume(*requested_grid)) +
                                      " but the group has " + std::to_string(ranks)
                                : " does not cut " + name + " into even local extents";
  throw InputError("-geom " + to_string(*requested_grid, " ") + cause + "; " +
                   alternatives(lattice, ranks));
}

Decomposition any_decomposition(const Coordinate& lattice, int ranks) {
  return {lattice, cheapest_first(all_grids(ranks), lattice).front()};
}

}  // namespace modqcd

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "fields/five_dim/device_buffer.hpp"
#include "fields/five_dim/site_order.hpp"
#include "fields/lattice.hpp"

namespace modqcd {

enum class Parity { even, odd };

constexpr Parity opposite(Parity p) {
  return p == Parity::even ? Parity::odd : Parity::even;
}

/// The hops from a site are numbered +x, -x, +y, … -t.
inline constexpr int hops = 2 * dimensions;
constexpr int direction_of(int hop) {
  return hop / 2;
}
constexpr int step_of(int hop) {
  return hop % 2 == 0 ? 1 : -1;
}

/// For each hop, a site of the opposite parity or, if negative, the complement of a halo site.
struct alignas(16) Neighbours {
  std::int32_t site[hops];
};

/// The halo sites that one hop reaches on another rank.
struct Face {
  int hop;
  int first;
  int sites;
};

/// Numbers the local sites of each parity in the order in which kernels visit them, and tabulates
/// their neighbours. Sites that need no halo come first. The tables are in device memory.
class Checkerboard {
 public:
  /// The local extents must be even.
  Checkerboard(const Lattice& lattice, const Tiling& tiling);

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }

  /// Each of these counts one parity.
  [[nodiscard]] int sites() const { return sites_; }
  [[nodiscard]] int interior_sites() const { return interior_sites_; }
  [[nodiscard]] int halo_sites() const { return halo_sites_; }

  [[nodiscard]] std::span<const Face> faces() const { return faces_; }

  [[nodiscard]] const Coordinate* positions(Parity p) const {
    return tables(p).positions.data<Coordinate>();
  }
  [[nodiscard]] const Neighbours* neighbours(Parity p) const {
    return tables(p).neighbours.data<Neighbours>();
  }
  /// For each site, a bit for each hop whose neighbour is local but not in cache.
  [[nodiscard]] const std::uint8_t* cold_hops(Parity p) const {
    return tables(p).cold_hops.data<std::uint8_t>();
  }
  /// For each halo site of a hop onto parity p, the site that fills it on the rank that sends.
  [[nodiscard]] const std::int32_t* halo_sources(Parity p) const {
    return tables(p).halo_sources.data<std::int32_t>();
  }

 private:
  struct Tables {
    DeviceBuffer positions;
    DeviceBuffer neighbours;
    DeviceBuffer cold_hops;
    DeviceBuffer halo_sources;
  };

  [[nodiscard]] const Tables& tables(Parity p) const { return tables_[static_cast<int>(p)]; }
  [[nodiscard]] Tables tabulate(std::span<const Coordinate> positions,
                                std::span<const std::int32_t> numbers, int cached_sites) const;

  Lattice lattice_;
  int sites_ = 0;
  int interior_sites_ = 0;
  int halo_sites_ = 0;
  std::vector<Face> faces_;
  std::array<Tables, 2> tables_;
};

}  // namespace modqcd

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

constexpr Parity parity_of(const Coordinate& x) {
  return (x[0] + x[1] + x[2] + x[3]) % 2 == 0 ? Parity::even : Parity::odd;
}

/// The hops from a site are numbered +x, -x, +y, … -t.
inline constexpr int hops = 2 * dimensions;
constexpr int direction_of(int hop) {
  return hop / 2;
}
constexpr int step_of(int hop) {
  return hop % 2 == 0 ? 1 : -1;
}

/// For each hop, a site of the opposite parity or, if negative, the bitwise complement (~) of a
/// halo site's number.
struct alignas(16) Neighbours {
  std::int32_t site[hops];
};

/// What only a CPU needs to know of a site's hops to local neighbours.
struct HopFlags {
  std::uint32_t swaps;  ///< four bits a hop: lane l has its neighbour in lane l xor these
  std::uint8_t cold;    ///< a bit a hop: the neighbour is not in the cache

  [[nodiscard]] constexpr int swap(int hop) const {
    return static_cast<int>(swaps >> (4 * hop) & 15);
  }
};

/// What fills one halo site.
struct HaloSource {
  std::int32_t site;  ///< on the rank that sends
  std::uint8_t swap;  ///< as in HopFlags
  /// A bit for each lane whose hop only crosses a fold. Its neighbour is on the rank that receives.
  std::uint16_t local_lanes;
};

/// The halo sites that one hop reaches on another rank.
struct Face {
  int hop;
  int first;
  int sites;
};

/// Numbers the local sites of each parity in the order in which kernels visit them, and tabulates
/// their neighbours. Sites that need no halo come first. The tables are in device memory.
///
/// Its sites are those of the folded box. A site of the lattice has the *seat* folds × site + lane.
class Checkerboard {
 public:
  /// `folds` is as for a Folding. Throws an InputError unless the local extents are even.
  Checkerboard(const Lattice& lattice, const Tiling& tiling, int folds);

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  [[nodiscard]] int folds() const { return folding_.folds(); }

  /// Each of these counts the sites of one parity only.
  [[nodiscard]] int sites() const { return sites_; }
  [[nodiscard]] int seats() const { return sites_ * folding_.folds(); }
  [[nodiscard]] int interior_sites() const { return interior_sites_; }
  [[nodiscard]] int halo_sites() const { return halo_sites_; }

  [[nodiscard]] std::span<const Face> faces() const { return faces_; }
  /// Whether any HaloSource has local lanes.
  [[nodiscard]] bool has_folded_faces() const { return has_folded_faces_; }

  /// By seat, counted from the corner of the local box.
  [[nodiscard]] const Coordinate* positions(Parity p) const {
    return tables(p).positions.data<Coordinate>();
  }
  /// The inverse of positions(): the seats of the sites of one parity, in canonical order.
  [[nodiscard]] const std::int32_t* seats_in_order(Parity p) const {
    return tables(p).seats.data<std::int32_t>();
  }
  [[nodiscard]] const Neighbours* neighbours(Parity p) const {
    return tables(p).neighbours.data<Neighbours>();
  }
  [[nodiscard]] const HopFlags* hop_flags(Parity p) const {
    return tables(p).hop_flags.data<HopFlags>();
  }
  /// For each halo site of a hop onto parity p.
  [[nodiscard]] const HaloSource* halo_sources(Parity p) const {
    return tables(p).halo_sources.data<HaloSource>();
  }

  /// The memory that the tables take for each site of the lattice.
  static constexpr std::size_t table_bytes =
      sizeof(Coordinate) + sizeof(std::int32_t) + sizeof(Neighbours) + sizeof(HopFlags);

 private:
  struct Tables {
    DeviceBuffer positions;
    DeviceBuffer seats;
    DeviceBuffer neighbours;
    DeviceBuffer hop_flags;
    DeviceBuffer halo_sources;
  };

  [[nodiscard]] const Tables& tables(Parity p) const { return tables_[static_cast<int>(p)]; }
  [[nodiscard]] unsigned lanes_that_leave(const Coordinate& x, int hop) const;
  [[nodiscard]] Tables tabulate(std::span<const Coordinate> positions,
                                std::span<const std::int32_t> seats,
                                std::span<const std::int32_t> opposite_seats);

  Lattice lattice_;
  Coordinate box_;
  Tiling tiling_;
  Folding folding_;
  int sites_ = 0;
  int interior_sites_ = 0;
  int halo_sites_ = 0;
  bool has_folded_faces_ = false;
  std::vector<Face> faces_;
  std::array<Tables, 2> tables_;
};

}  // namespace modqcd

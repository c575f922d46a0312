#pragma once

#include "base/decomposition.hpp"
#include "comm/communicator.hpp"

namespace modqcd {

/// The lattice, and the part of it that this rank of its group holds. It is cheap to copy.
struct Lattice {
  comm::Communicator communicator;
  Decomposition decomposition;

  [[nodiscard]] const Coordinate& extents() const { return decomposition.lattice; }
  [[nodiscard]] Box local_box() const { return decomposition.box(communicator.rank()); }
  [[nodiscard]] bool is_split(int direction) const { return decomposition.grid[direction] > 1; }
  [[nodiscard]] int neighbour_rank(int direction, int step) const {
    return decomposition.neighbour(communicator.rank(), direction, step);
  }
};

}  // namespace modqcd

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "comm/binding/topology.hpp"

/// Which rank of a node gets which GPU, cores, memory and card. These functions only choose.
namespace modqcd::comm {

struct Gpu {
  std::string address;  ///< the same for all ranks of the node, however each numbers its GPUs
  Cores near;           ///< empty if that is not known
};

/// What the launcher has given a rank.
struct Claim {
  Cores cores;
  std::vector<Gpu> gpus{};  ///< those that it sees, in its own order
  bool solves = true;
};

/// The GPU, cores and memory that a rank takes out of its Claim.
struct Seat {
  std::optional<int> gpu{};
  Cores cores{};
  int sharers = 1;  ///< ranks that claim the same cores, with this one
  /// The cores that it has to itself. It is 0 if there are too few; `cores` is then its claim.
  int share = 0;
  std::vector<int> memory{};  ///< the NUMA domains to prefer; empty where any will do
  bool is_far_from_gpu = false;
};

/// By rank. Solvers take GPUs first, and each rank a free one next to its cores if there is one.
/// Ranks that claim the same cores share them out, each taking those next to its GPU. A rank
/// that the launcher has bound to cores of its own keeps them all.
std::vector<Seat> seat_ranks(const Topology& topology, const std::vector<Claim>& claims);

/// MPI picks its network card as it starts, and so before the ranks can compare their claims.
struct MpiStart {
  Cores cores;                                   ///< all in one NUMA domain
  std::map<std::string, std::string> variables;  ///< for MPI, unless the user has set them
};

/// For the rank with this number on its node. It foresees the GPU that seat_ranks will give it
/// among ranks of its own kind.
MpiStart plan_mpi_start(const Topology& topology, const Claim& claim, int rank_on_node);

}  // namespace modqcd::comm

#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "fields/five_dim/fermion_block.hpp"

namespace modqcd {

/// All that a long computation needs to go on from where it is.
struct Snapshot {
  /// One column each, of one space and in single precision.
  std::vector<FermionBlock> vectors;
  /// One for each vector. A vector is stored again only if this differs from the last time.
  std::vector<int> revisions;
  /// The same on every rank.
  std::vector<double> numbers;
};

/// How a long computation is stopped and resumed. This base class keeps nothing and never stops.
/// Calls are collective.
class Checkpoint {
 public:
  Checkpoint() = default;
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  virtual ~Checkpoint() = default;

  /// The latest snapshot that an earlier run of the same computation has stored.
  virtual std::optional<Snapshot> load(const FermionSpace& /*space*/) { return std::nullopt; }

  /// Call this wherever the computation could be resumed. It takes and stores a snapshot if one is
  /// due or the job is ending, and throws StoppedEarly in the second case.
  virtual void offer(const std::function<Snapshot()>& /*take*/) {}

  /// Call this where the computation could not be resumed. Throws StoppedEarly if the job is
  /// ending.
  virtual void stop_if_asked() {}
};

}  // namespace modqcd

#pragma once

#include <cstdint>
#include <vector>

#include "kernels/coarse/block_basis.hpp"
#include "solvers/chebyshev.hpp"
#include "solvers/checkpoint.hpp"

namespace modqcd {

/// Filters noise until only the low modes of a positive operator N are left in it. Cut into blocks,
/// a few dozen such vectors span many more low modes than that. Calls are collective.
class BasisSearch {
 public:
  /// It goes on from the checkpoint's snapshot, if there is one.
  BasisSearch(LinearOperator& n, const Coordinate& block, int size, Checkpoint& checkpoint);

  /// Gives a basis that is orthonormal in each block. Throws a SolveError, or what the checkpoint
  /// throws.
  const BlockBasis& run();

  /// Offers the checkpoint what has been found so far.
  void offer_snapshot();

  /// An upper bound on the spectrum of N.
  [[nodiscard]] double top() const { return filter_.to; }
  /// How often N has been applied to one fermion, in this run and earlier ones.
  [[nodiscard]] std::int64_t applications() const;

 private:
  enum class Within { lattice, each_block };

  void resume(const Snapshot& snapshot);
  void end_pass();
  void orthonormalise(Within within);
  [[nodiscard]] double mean_rayleigh_quotient();
  [[nodiscard]] bool is_done() const { return filter_.degree == 0; }

  LinearOperator& n_;
  Checkpoint& checkpoint_;
  BlockBasis basis_;
  Chebyshev filter_;     ///< of this pass
  int filtered_ = 0;     ///< how many vectors this pass has filtered
  int steps_ = 0;        ///< the degrees of the earlier passes, added up
  double quotient_ = 0;  ///< the mean Rayleigh quotient that they left
};

}  // namespace modqcd

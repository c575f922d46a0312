#pragma once

#include <memory>
#include <vector>

#include "fields/five_dim/fermion_block.hpp"
#include "kernels/coarse/coarse_lattice.hpp"
#include "kernels/coarse/coarse_vectors.hpp"

namespace modqcd {

/// A few dozen fermions, cut into the blocks of a coarse lattice. The pieces are the columns of a
/// matrix W, which takes a coarse vector with one component for each piece to a fine one.
///
/// Reading the basis costs as much as several hops, so all columns of a call share one pass over
/// it. The fermions that it takes are like its own: of one parity and in half precision. This is a
/// handle: copies share the numbers. No call is collective.
class BlockBasis {
 public:
  /// The fifth dimension is cut in the middle, which tells the two chiralities of a low mode apart.
  static constexpr int pieces_of_a_block = 2;

  /// All zeros.
  BlockBasis(const FermionSpace& space, const Coordinate& block, int size);

  [[nodiscard]] const FermionSpace& space() const { return vectors_.front().space(); }
  [[nodiscard]] const CoarseLattice& coarse_lattice() const { return lattice_; }
  [[nodiscard]] int size() const { return columns_in(vectors_); }
  [[nodiscard]] int components() const { return pieces_of_a_block * size(); }
  /// In batches of max_batch columns; the last may have fewer.
  [[nodiscard]] Blocks vectors() const { return vectors_; }
  [[nodiscard]] FermionBlock vector(int number) const {
    return vectors_[number / max_batch].column(number % max_batch);
  }
  /// Whether these fermions are like its own.
  [[nodiscard]] bool suits(const FermionBlock& fermions) const {
    return fermions.space() == space() && fermions.precision() == SolverPrecision::half;
  }

  [[nodiscard]] CoarseVectors coarse_zeros(int columns) const {
    return {lattice_.sites(), components(), columns};
  }

  /// Sets `shares` to this rank's share of W† in.
  void project(const FermionBlock& in, const CoarseVectors& shares) const;
  /// out = W totals
  void expand(const CoarseVectors& totals, const FermionBlock& out) const;

 private:
  struct Tables;

  CoarseLattice lattice_;
  std::vector<FermionBlock> vectors_;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace modqcd

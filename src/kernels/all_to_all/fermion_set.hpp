#pragma once

#include "kernels/distillation/slice_vectors.hpp"

namespace modqcd {

/// 4D fermions that lie side by side, so that their products are products of matrices. Each is one
/// bunch of the SliceVectors. This is a handle: copies share the data.
class FermionSet : public SliceVectors {
 public:
  /// All zeros.
  FermionSet(const Lattice& lattice, int size) : SliceVectors(lattice, bunch_size * size) {}
  explicit FermionSet(const SliceVectors& vectors) : SliceVectors(vectors) {}

  [[nodiscard]] int size() const { return bunches(); }

  /// This rank's part of one of its own slices, with a column for each fermion.
  [[nodiscard]] blas::Matrix<double> fermions(int local_slice) const {
    const blas::Matrix<double> by_spin = matrix(local_slice);
    return {by_spin.entries, bunch_size * by_spin.rows, size()};
  }

  /// The fermions from `first` on as the twelve columns, with zeros where they run out.
  [[nodiscard]] PropagatorField propagator_from(int first) const;
};

/// The slices on which this rank has sites.
int local_slices(const Lattice& lattice);

/// out_j += factor Σ_i v_i (w_i† in_j). Collective.
void add_outer_product(double factor, const FermionSet& v, const FermionSet& w,
                       const FermionSet& in, const FermionSet& out);

}  // namespace modqcd

#pragma once

#include <complex>
#include <vector>

#include "fields/back_end/blas.hpp"
#include "fields/field.hpp"
#include "fields/five_dim/device_buffer.hpp"
#include "kernels/contractions/momentum_projection.hpp"

namespace modqcd {

/// A matrix for each global time slice, whole on every rank. The row runs fastest.
struct SliceMatrices {
  SliceMatrices(int slices, int row_count, int column_count)
      : rows(row_count),
        columns(column_count),
        entries(static_cast<std::size_t>(slices) * rows * columns) {}

  [[nodiscard]] std::size_t index(int slice, int row = 0, int column = 0) const {
    return (static_cast<std::size_t>(slice) * columns + column) * rows + row;
  }
  /// Collective.
  void sum_over(const comm::Communicator& ranks);

  int rows;
  int columns;
  std::vector<std::complex<double>> entries;
};

/// On each time slice, the same number of vectors in space and colour. This is a handle: copies
/// share the data. Vectors 4k to 4k + 3 form bunch k, which fits the four spins of a fermion.
class SliceVectors {
 public:
  static constexpr int bunch_size = 4;
  static int bunches_for(int count) { return (count + bunch_size - 1) / bunch_size; }
  /// The complex numbers on each site.
  static int components_for(int count) {
    return bunches_for(count) * FermionField::site_components;
  }

  /// All zeros.
  SliceVectors(const Lattice& lattice, int count);

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int bunches() const { return bunches_for(count_); }

  void load(int bunch, const FermionField& out) const;
  void store(int bunch, const FermionField& in) const;

  /// Sets `source` to one vector in one spin on a global slice, and to 0 elsewhere.
  void set_source(const FermionField& source, int vector, int spin, int slice) const;

  /// The same numbers at every call and on every layout.
  void fill_with_noise() const;

  /// This rank's rows on one of its own slices, counted from its first.
  [[nodiscard]] blas::Matrix<double> matrix(int local_slice) const;

 private:
  Lattice lattice_;
  int count_;
  DeviceBuffer numbers_;  ///< [slice][vector][site][colour], with whole bunches
};

/// a† b on each slice. Collective.
SliceMatrices overlaps(const SliceVectors& a, const SliceVectors& b);
/// The same with a column for each spin of the fermion. Collective.
SliceMatrices overlaps(const SliceVectors& a, const FermionField& b);

/// out = in × weights + kept × out on each slice.
void combine(const SliceVectors& in, const SliceMatrices& weights, double kept,
             const SliceVectors& out);

/// Φ(t, p) = V(t)† exp(-i p·x) V(t). Collective.
SliceMatrices elementals(const SliceVectors& vectors, const Momentum& momentum);

}  // namespace modqcd

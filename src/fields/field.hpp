#pragma once

#include <memory>

#include "fields/lattice.hpp"

namespace modqcd {

/// A 4D field of double-precision complex numbers in the memory of the Kokkos back end. This is a
/// handle: copies share the data. Kernels reach the numbers through fields/field_view.hpp.
class Field {
 public:
  struct Storage;

  /// All zeros. The halo has `halo_depth` layers of sites in the directions that are split.
  Field(const Lattice& lattice, int components, int halo_depth);

  [[nodiscard]] const Lattice& lattice() const;
  [[nodiscard]] int components() const;
  [[nodiscard]] int halo_depth() const;
  [[nodiscard]] Storage& storage() const { return *storage_; }

  /// Fills the halo, corners included, from the neighbouring ranks. Nothing else updates the halo,
  /// so call this before you read it. Collective.
  void exchange_halo() const;

 private:
  std::shared_ptr<Storage> storage_;
};

/// Field::exchange_halo for work that stays within a time slice. Collective.
void exchange_spatial_halo(const Field& field);

/// Components [direction][row][column].
struct GaugeField : Field {
  static constexpr int site_components = 36;
  explicit GaugeField(const Lattice& lattice, int halo_depth = 1)
      : Field(lattice, site_components, halo_depth) {}
};

/// Components [spin][colour].
struct FermionField : Field {
  static constexpr int site_components = 12;
  explicit FermionField(const Lattice& lattice, int halo_depth = 0)
      : Field(lattice, site_components, halo_depth) {}
};

/// Components [sink spin][source spin][sink colour][source colour], as in Chroma's and Grid's
/// files.
struct PropagatorField : Field {
  static constexpr int site_components = 144;
  explicit PropagatorField(const Lattice& lattice, int halo_depth = 0)
      : Field(lattice, site_components, halo_depth) {}
};

}  // namespace modqcd

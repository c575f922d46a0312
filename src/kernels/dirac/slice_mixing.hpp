#pragma once

#include <complex>
#include <span>

#include "fields/field.hpp"
#include "fields/five_dim/fermion_block.hpp"

namespace modqcd::dirac {

/// A dense matrix that takes the slices of a 5D fermion, and a 4D fermion as one slice more, to the
/// slices of a fermion of another Ls.
class SliceMixing {
 public:
  /// By [slice of the result][slice that is read][chirality], with P+ first.
  explicit SliceMixing(std::span<const std::complex<double>> weights)
      : weights_(DeviceBuffer::copy_of("slice weights", weights)) {}

  /// Adds the product to `out`, which has one parity. Both blocks are in double precision, and
  /// `last_slices` has a field for each column. Not collective.
  void add_product(const FermionBlock& in, std::span<const FermionField> last_slices,
                   const FermionBlock& out) const;

 private:
  DeviceBuffer weights_;
};

}  // namespace modqcd::dirac

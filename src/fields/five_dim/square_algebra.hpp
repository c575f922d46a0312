// Algebra among the columns of one block, with square matrices of its size. It does what
// block_algebra.hpp could, but holds a row of all columns in registers, and so takes one pass over
// memory. Blocks have one parity, and are in single precision.
#pragma once

#include "fields/five_dim/block_algebra.hpp"

namespace modqcd {

/// v† v. Short stretches are summed in single precision, and those sums in double. It keeps
/// them in `room`, which it allocates if that is too small. Collective.
Coefficients gram_matrix(const FermionBlock& v, DeviceBuffer& room);

/// out = u a + v b. `out` may be u or v.
void mix_columns(const FermionBlock& u, std::span<const std::complex<double>> a,
                 const FermionBlock& v, std::span<const std::complex<double>> b,
                 const FermionBlock& out);

}  // namespace modqcd

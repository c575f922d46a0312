// Like column_algebra.hpp, with complex factors. The blocks of a call share their space, which has
// one parity.
#pragma once

#include <complex>
#include <initializer_list>

#include "fields/five_dim/fermion_block.hpp"

namespace modqcd {

using ComplexPerColumn = std::array<std::complex<double>, max_batch>;

struct ComplexTerm {
  const ComplexPerColumn& factor;
  const FermionBlock& block;
};

/// out = base + Σ factor block, for one or two terms. Any of the blocks may be `out`. All have one
/// precision, except that terms in half precision may be added to a base in single.
void add_terms(const FermionBlock& base, std::initializer_list<ComplexTerm> terms,
               const FermionBlock& out);

struct Overlaps {
  ComplexPerColumn products{};  ///< a† b
  PerColumn squared_norms{};    ///< of b
};

/// For blocks of one precision. Collective.
Overlaps overlaps(const FermionBlock& a, const FermionBlock& b);

}  // namespace modqcd

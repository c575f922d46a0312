// Algebra on blocks of fermions that treats each column separately. Operands have the same number
// of columns and the same sites.
#pragma once

#include <span>
#include <vector>

#include "fields/five_dim/fermion_block.hpp"

namespace modqcd {

struct Term {
  PerColumn factor;
  FermionBlock block;
};
inline constexpr int max_terms = 6;

/// out = kept × out + scale × Σ factor block. The terms have one precision, in which they are
/// summed, and `scale` is applied in that of `out`. With `kept` = 0, `out` may hold anything.
/// The terms' space may order its sites otherwise than that of `out`.
void combine(const PerColumn& scale, std::span<const Term> terms, double kept,
             const FermionBlock& out);

/// out = in
void copy(const FermionBlock& in, const FermionBlock& out);
/// out = kept × out + factor × in
void add(const PerColumn& factor, const FermionBlock& in, const FermionBlock& out, double kept = 1);
inline void scale(const PerColumn& factor, const FermionBlock& block) {
  add(factor, block, block, 0);
}

/// A number for each column on each time slice of the whole lattice.
using PerTimeSlice = std::vector<PerColumn>;

/// These two sum in double precision. Collective.
PerTimeSlice squared_norms_by_time(const FermionBlock& block);
PerColumn squared_norms(const FermionBlock& block);

/// Re a† b for each column. The blocks are alike, and have one parity. Collective.
PerColumn real_products(const FermionBlock& a, const FermionBlock& b);

void scale_by_time(const PerTimeSlice& factors, const FermionBlock& block);

}  // namespace modqcd

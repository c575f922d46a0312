// The little algebra that the action of a single flavour does on 4D fermions.
#pragma once

#include "fields/field.hpp"

namespace modqcd {

/// P+ keeps the first two spins, and P- the last two.
enum class Chirality { plus, minus };

/// In the spins of one chirality, out = kept × out + factor × in. The others stay as they are.
void add_chiral_part(Chirality chirality, double factor, const FermionField& in,
                     const FermionField& out, double kept = 1);

/// Re a† b. Collective.
double real_inner_product(const FermionField& a, const FermionField& b);

}  // namespace modqcd

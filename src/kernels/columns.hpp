#pragma once

#include "fields/field.hpp"

/// A propagator has 12 columns, numbered 3 × source spin + source colour. None of these calls is
/// collective.
namespace modqcd {

/// Sets `source` to 1 in the column's spin and colour at a global position, and to 0 elsewhere.
void set_point_source(const FermionField& source, const Coordinate& position, int column);

void store_column(const PropagatorField& propagator, int column, const FermionField& quark);
void load_column(const PropagatorField& propagator, int column, const FermionField& quark);

}  // namespace modqcd

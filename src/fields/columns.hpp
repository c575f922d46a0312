#pragma once

#include <functional>

#include "fields/algebra/gamma.hpp"
#include "fields/field.hpp"
#include "fields/profiles.hpp"

/// A propagator has 12 columns, numbered 3 × source spin + source colour. None of these calls
/// communicates.
namespace modqcd {

inline constexpr int propagator_columns = FermionField::site_components;

/// Sets `source` to 1 in the column's spin and colour at a global position, and to 0 elsewhere.
void set_point_source(const FermionField& source, const Coordinate& position, int column);

/// Sets `source` to the profile in the column's spin and colour, and to 0 in the others.
void set_diagonal_source(const FermionField& source, const Profile& profile, int column);

void store_column(const PropagatorField& propagator, int column, const FermionField& quark);
void load_column(const PropagatorField& propagator, int column, const FermionField& quark);

/// A function that fills `field` with the column of the given number.
using ColumnFunction = std::function<void(int column, const FermionField& field)>;

ColumnFunction columns_of(const PropagatorField& propagator);
PropagatorField from_columns(const Lattice& lattice, const ColumnFunction& fill);

/// Multiplies all components on each site by the profile there.
void multiply(const Field& field, const Profile& profile);

/// sum += term
void add_to(const PropagatorField& sum, const PropagatorField& term);

/// Returns left S(x) right, where S is the propagator.
PropagatorField between_gammas(const Gamma& left, const PropagatorField& propagator,
                               const Gamma& right);

}  // namespace modqcd

#pragma once

#include "measurements/quarks/quark.hpp"
#include "measurements/sources/source.hpp"

/// The solver has a quark's whole twist at the boundary. Jobs have it spread evenly over the links,
/// which makes the propagator periodic, as momentum projection and smearing need.
namespace modqcd {

/// Converts a source from the job's convention to the solver's.
QuarkSource twisted_source(const Quark& quark, const QuarkSource& source, const Lattice& lattice);

/// Converts a solution from the solver's convention to the job's.
void spread_twist(const Quark& quark, const Field& solution);

}  // namespace modqcd

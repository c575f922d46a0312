#pragma once

#include "measurements/quarks/quark.hpp"
#include "measurements/sources/source.hpp"

/// The solver has a quark's whole twist at the boundary. Jobs have it spread evenly over the links,
/// which makes the propagator periodic, as momentum projection and smearing need.
namespace modqcd {

/// From a job's source to the solver's.
QuarkSource twisted_source(const Quark& quark, const QuarkSource& source, const Lattice& lattice);

/// From the solver's solution to the job's.
void spread_twist(const Quark& quark, const Field& solution);

}  // namespace modqcd

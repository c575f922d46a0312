#pragma once

#include <complex>

#include "fields/field.hpp"

/// What links give in one direction or plane. Their halo must be filled. All calls are collective.
namespace modqcd {

/// The mean of Re tr / 3 over the plaquettes of the μν plane.
double plane_plaquette(const GaugeField& links, int mu, int nu);

/// The mean of -tr F_μν², for the clover field strength with its trace left in.
double plane_energy_with_trace(const GaugeField& links, int mu, int nu);

/// The mean of tr / 3 over the straight lines that wind round the lattice along μ.
std::complex<double> polyakov_loop(const GaugeField& links, int mu);

}  // namespace modqcd

#pragma once

#include "hmc/action.hpp"
#include "hmc/settings.hpp"

/// The motion dU/dτ = P U, dP/dτ = F. All calls are collective.
namespace modqcd::hmc {

struct PhaseSpacePoint {
  /// All zeros, with the halo that the actions need.
  PhaseSpacePoint(const Lattice& lattice, const Actions& actions);

  GaugeField links;
  AlgebraField momenta;
};

/// H = S - Σ tr P²
double hamiltonian(const PhaseSpacePoint& point, const Actions& actions);

/// Moves the point along one trajectory. A negative length takes it back.
void integrate(const PhaseSpacePoint& point, const Actions& actions, const Integrator& integrator);

}  // namespace modqcd::hmc

#pragma once

#include "hmc/molecular_dynamics.hpp"

namespace modqcd::hmc {

struct TrajectoryRecord {
  double delta_h = 0;
  bool is_accepted = false;
  double plaquette = 0;  ///< of the links that the chain has afterwards
};

/// Hybrid Monte Carlo. A trajectory depends on nothing but the links and its noise, so a chain that
/// is rebuilt from stored links goes on bit for bit. All calls are collective.
class MarkovChain {
 public:
  /// The complex numbers that it holds for each site.
  static constexpr int site_components =
      2 * GaugeField::site_components + AlgebraField::site_components;

  /// Copies the links, which need be in SU(3) only to single precision.
  MarkovChain(const GaugeField& start, Actions actions, const Integrator& integrator);

  /// One trajectory and its Metropolis step.
  TrajectoryRecord advance(const Noise& noise);

  /// One trajectory that is always accepted. Far from equilibrium ΔH grows with the volume, and the
  /// Metropolis step might never let the chain leave.
  void advance_unchecked(const Noise& noise);

  /// Their halo is one site deep.
  [[nodiscard]] const GaugeField& links() const { return links_; }

 private:
  /// Returns ΔH, or throws an Error if it is not finite.
  double propose(const Noise& noise);

  Actions actions_;
  Integrator integrator_;
  GaugeField links_;
  PhaseSpacePoint proposal_;
};

}  // namespace modqcd::hmc

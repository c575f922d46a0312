#pragma once

#include <cstdint>

#include "kernels/gauge/link_motion.hpp"

namespace modqcd::hmc {

/// The random numbers of one trajectory. Each is a function of these members, of its purpose and of
/// its link or site, and so depends neither on the layout nor on what was drawn before. No call is
/// collective.
struct Noise {
  std::uint64_t seed = 0;
  int chain = 0;
  std::int64_t trajectory = 0;  ///< from 1; thermalisation counts down from -1

  /// With the weight exp(tr P²).
  void draw_momenta(const AlgebraField& momenta) const;
  /// Uniformly over SU(3).
  void draw_links(const GaugeField& links) const;
  /// With the weight exp(-η†η), for one slice of the pseudofermions of one term.
  void draw_fermion(const FermionField& eta, int term, int slice) const;
  /// In (0, 1), for the Metropolis step.
  [[nodiscard]] double uniform() const;
};

}  // namespace modqcd::hmc

// Means over the whole lattice that leave the quarks' spin and colour open. A matrix is
// [row][column], each numbered 3 × spin + colour. Both calls are collective.
#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "fields/field.hpp"
#include "fields/profiles.hpp"
#include "kernels/gauge/gauge_fixing.hpp"

namespace modqcd {

/// The mean of phase(x) G(x) S(x). Without a rotation, G is 1.
std::vector<std::complex<double>> mean_leg(const PropagatorField& propagator, const Profile& phase,
                                           const std::optional<GaugeRotation>& rotation);

/// The mean of phase(x) γ5 S_out(x)† γ5 Γ(n) S_in(x), for each of the 16 matrices Γ(n) in turn.
std::vector<std::complex<double>> mean_bilinears(const PropagatorField& in,
                                                 const PropagatorField& out, const Profile& phase);

}  // namespace modqcd

// Sizes of forces and of differences, with |M|² = tr M†M on each link.
#pragma once

#include "kernels/gauge/link_motion.hpp"

namespace modqcd {

void set_zero(const AlgebraField& force);

/// P ← P + step F, and then F ← 0. Returns the largest |F|. Collective.
double spend_force(const AlgebraField& momenta, const AlgebraField& force, double step);

/// The largest |U - V|. Collective.
double largest_difference(const GaugeField& u, const GaugeField& v);

}  // namespace modqcd

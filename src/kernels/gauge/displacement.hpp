#pragma once

#include "fields/field.hpp"

namespace modqcd {

/// Makes U_μ(x) S(x+μ) of S(x) so many times or, for a negative number, U_μ(x-μ)† S(x-μ).
/// Collective.
PropagatorField displaced(const GaugeField& links, const PropagatorField& propagator, int mu,
                          int steps);

}  // namespace modqcd

#pragma once

#include "fields/field.hpp"

namespace modqcd {

/// Replaces S(x) by U_μ(x) S(x+μ) so many times. A negative number uses U_μ(x-μ)† S(x-μ) instead.
/// Collective.
PropagatorField displaced(const GaugeField& links, const PropagatorField& propagator, int mu,
                          int steps);

}  // namespace modqcd

#pragma once

#include "tasks/task.hpp"

namespace modqcd {

/// A GaugeField whose halo is filled.
ObjectType gauge_object();

/// A PropagatorField.
ObjectType propagator_object();

}  // namespace modqcd

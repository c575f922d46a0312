#pragma once

#include <optional>

#include "tasks/registry.hpp"

namespace modqcd {

/// Reads a table's `gauge_fix` and `gauge_fix_tolerance`. For "coulomb" it names the GaugeRotation,
/// which is found once on each configuration. The links themselves stay as they are: the rotation
/// is applied to the walls, and all else is covariant.
std::optional<ObjectName> read_gauge_fix(const Parameter& table, TaskSetup& setup);

}  // namespace modqcd

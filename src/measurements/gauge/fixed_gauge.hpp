#pragma once

#include <optional>

#include "fields/columns.hpp"
#include "kernels/gauge/gauge_fixing.hpp"
#include "tasks/registry.hpp"

namespace modqcd {

/// Reads a table's `gauge_fix`, which is the condition or "none", and `gauge_fix_tolerance`. It
/// names the GaugeRotation, which is found once on each configuration. The links themselves stay as
/// they are: the rotation is applied to sources and sinks, and all else is covariant.
std::optional<ObjectName> read_gauge_fix(const Parameter& table, TaskSetup& setup,
                                         GaugeCondition condition = GaugeCondition::coulomb);

/// Gives G(x)† times the profile. This source has the shape of the profile in the fixed gauge, and
/// is expressed in the gauge of the stored links.
ColumnFunction source_in_fixed_gauge(const Profile& profile,
                                     const std::optional<GaugeRotation>& rotation);

}  // namespace modqcd

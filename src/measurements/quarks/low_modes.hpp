#pragma once

#include <vector>

#include "tasks/registry.hpp"

namespace modqcd {

/// The weighted modes of solvers/deflation.hpp, for one quark.
struct LowModes {
  Role holder = Role::solve;
  std::vector<ObjectName> parts;  ///< VectorSets, which travel one at a time
};

/// Those that a [quark.*] table asks for with `low_modes`. One task computes them, however many
/// solves use them.
LowModes read_low_modes(const Parameter& quark_table, TaskSetup& setup);

}  // namespace modqcd

#pragma once

#include "base/parameter.hpp"
#include "base/quark_action.hpp"

namespace modqcd {

/// Reads a [quark.*] table whose `action` is "wilson" or "clover", but not its boundary.
QuarkAction read_wilson_action(const Parameter& table);

}  // namespace modqcd

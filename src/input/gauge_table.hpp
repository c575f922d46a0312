#pragma once

#include "base/parameter.hpp"
#include "tasks/ensemble.hpp"

namespace modqcd::input {

/// Four even extents.
Coordinate read_lattice(const Parameter& value);

/// Finds the files of a [gauge] table, and reads the lattice from their headers. If the job skips
/// failures, a file that is missing or unreadable is left to fail when its turn comes.
Ensemble read_ensemble(const Parameter& table, bool skips_failures);

}  // namespace modqcd::input

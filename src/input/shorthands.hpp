#pragma once

#include <string>
#include <vector>

#include "base/parameter.hpp"

namespace modqcd::input {

/// The same job as it would be written in full, so that no task and no fingerprint can tell:
///
/// - The name of a [smearing.*] table is replaced by that table.
/// - A sequential source with lists becomes a source for each combination of their items, and a
///   measurement on it becomes one for each of those.
/// - A three-point function without `quark` gets that of its open line.
///
/// Adds a note for each smearing that nothing uses.
Parameter written_out(const Parameter& job, std::vector<std::string>& notes);

}  // namespace modqcd::input

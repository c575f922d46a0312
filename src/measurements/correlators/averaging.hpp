#pragma once

#include "tasks/registry.hpp"

namespace modqcd {

/// Gives a kind of measurement the key `ama`, for all-mode averaging. With it, the measurement runs
/// as /<name>/sloppy on loose solves for all its steps and as /<name>/exact for the first few, and
/// each row of /<name> is the sloppy one plus the mean of exact minus sloppy. Any levels between
/// the two add a correction each.
TaskKind with_averaging(TaskKind kind);

}  // namespace modqcd

#pragma once

#include "tasks/registry.hpp"

namespace modqcd {

/// Gives a kind of measurement the key `ama`, for all-mode averaging. With that key, all steps run
/// on inexact solves as /<name>/sloppy, and the first few also run as /<name>/exact. Each row of
/// /<name> is then the sloppy one plus the mean of exact minus sloppy. Any levels between the two
/// add a correction each.
TaskKind with_averaging(TaskKind kind);

}  // namespace modqcd

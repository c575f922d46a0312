#pragma once

#include "report/drawing/page.hpp"
#include "report/runs/timeline.hpp"

namespace modqcd::report {

/// Shows each run's timeline, utilisation and bottleneck. Earlier runs are folded away.
void write_runs(const std::vector<Run>& runs, Page& page);

}  // namespace modqcd::report

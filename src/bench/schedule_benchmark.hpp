#pragma once

#include "bench/figures.hpp"

namespace modqcd::bench {

/// Reads, plans and schedules a campaign of two quarks on groups that finish each order at once.
struct ScheduleBenchmark {
  int configurations = 200;
  int sources = 250;
  int solver_groups = 64;
};

Figures run(const ScheduleBenchmark& benchmark);

}  // namespace modqcd::bench

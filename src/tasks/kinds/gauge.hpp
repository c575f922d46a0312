#pragma once

#include "tasks/task.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {

/// Adds the task that reads and checks each configuration, and records /gauge.
void add_gauge_task(TaskGraph& tasks, bool may_be_skipped);

/// The GaugeField that it makes.
ObjectName gauge_links();

}  // namespace modqcd

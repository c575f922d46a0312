#pragma once

#include "tasks/task.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {

namespace io {
struct WriteOptions;
}

/// Adds the task that reads and checks each configuration, and records /gauge.
void add_gauge_task(TaskGraph& tasks, bool may_be_skipped);

/// Adds that task for a job that generates its links. The task writes `fresh_links` to the
/// configuration's file, and reads that file only if an earlier run has stored it.
void add_storing_gauge_task(TaskGraph& tasks, const ObjectName& fresh_links,
                            const io::WriteOptions& options, bool may_be_skipped);

/// Names the GaugeField of the current configuration, for use in Task::inputs.
ObjectName gauge_links();

}  // namespace modqcd

#pragma once

#include "tasks/task.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {

namespace io {
struct WriteOptions;
}

/// Adds the task that reads and checks each configuration, and records /gauge.
void add_gauge_task(TaskGraph& tasks, bool may_be_skipped);

/// The same for a job that makes its links: the task writes `fresh_links` to the configuration's
/// file, and reads only what an earlier run has stored.
void add_storing_gauge_task(TaskGraph& tasks, const ObjectName& fresh_links,
                            const io::WriteOptions& options, bool may_be_skipped);

/// The GaugeField that either makes.
ObjectName gauge_links();

}  // namespace modqcd

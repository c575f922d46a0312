#pragma once

#include <filesystem>

#include "measurements/gauge/generation.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {

/// In place of add_gauge_task: adds the task that runs a chain up to each configuration, and the
/// one that stores it and gives it to the measurements.
void add_hmc_tasks(TaskGraph& tasks, const Generation& generation,
                   const std::filesystem::path& directory, bool may_be_skipped);

}  // namespace modqcd

#pragma once

#include <filesystem>

#include "tasks/task_graph.hpp"

namespace modqcd::bench {

/// How propagators reach their contractions.
enum class Route { streamed, in_solver_group, through_disk };

/// The same work as `tasks`, which must outlive the result, by that route. The links come from
/// `gauge`, repeated to fill the lattice, unless it is empty. Propagator files go to `folder`.
TaskGraph reroute(const TaskGraph& tasks, Route route, const std::filesystem::path& gauge,
                  const std::filesystem::path& folder);

}  // namespace modqcd::bench

#pragma once

#include <functional>
#include <string>

#include "fields/lattice.hpp"
#include "tasks/ensemble.hpp"
#include "tasks/task_graph.hpp"

/// A deck says itself what runs where and when, so its tasks need no scheduler. Each has one step,
/// and comes after those whose outputs it reads.
namespace modqcd::chroma {

/// The StepResults that a task has recorded, as an input of a later one.
ObjectName results_of(const std::string& task);

using AfterTask = std::function<void(const TaskGraph::Entry& task, const std::string& progress)>;

/// Runs all tasks on one group, and frees each object after its last use. Collective.
void run_in_order(const TaskGraph& tasks, const Lattice& lattice,
                  const Configuration& configuration, const AfterTask& after_task);

/// The most that they then hold at once on a rank with so many sites.
double peak_bytes(const TaskGraph& tasks, SiteIndex local_sites);

}  // namespace modqcd::chroma

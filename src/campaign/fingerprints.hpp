#pragma once

#include <map>
#include <string>
#include <vector>

#include "schedule/plan.hpp"
#include "tasks/ensemble.hpp"
#include "tasks/task_graph.hpp"

/// Short texts that differ whenever what they stand for differs. They are stored with results, so
/// a later release must compute the same ones.
namespace modqcd {

/// For each step: of its task's name and table, of Task::identity and of its inputs' fingerprints.
std::vector<std::string> step_fingerprints(const TaskGraph& graph, const Plan& plan);

/// Of all that decides a result file's content and order, but for the gauge field.
std::string plan_fingerprint(const TaskGraph& graph, const std::vector<std::string>& steps);

/// By name, for each measurement that may be averaged over configurations: of its table and those
/// of all tasks that it builds on. Source positions are no part of it.
std::map<std::string, std::string> physics_fingerprints(const TaskGraph& graph, const Plan& plan);

/// Empty if the file cannot be read. A generated one goes by its name, since the fingerprints of
/// the steps take in the chain's parameters.
std::string gauge_fingerprint(const Configuration& configuration, const Coordinate& lattice);

}  // namespace modqcd

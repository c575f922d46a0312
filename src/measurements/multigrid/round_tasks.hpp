#pragma once

#include <string>

#include "measurements/quarks/quark.hpp"
#include "tasks/registry.hpp"

namespace modqcd {

/// Adds the tasks of solvers/multigrid/deflation_rounds.hpp for each of a source's `steps`. They
/// prepare the solves of `solved` with the compressed modes of the table, which a contraction group
/// holds. Returns the task whose output is the guesses for those solves.
std::string add_deflation_rounds(const Quark& solved, const Parameter& quark_table,
                                 const std::string& source, int steps, TaskSetup& setup);

}  // namespace modqcd

#pragma once

#include <string>

#include "measurements/quarks/quark.hpp"
#include "tasks/registry.hpp"

namespace modqcd {

/// The costs are a SolveRecord for each column, and add up all rounds so far.
enum RoundOutput { round_solutions_output, round_costs_output, round_questions_output };

/// Adds the tasks of solvers/multigrid/deflation_rounds.hpp for each of a source's `steps`. They
/// prepare the solves of `solved` with the compressed modes of the table, which a contraction group
/// holds. Returns the task whose solutions are the guesses for those solves.
std::string add_deflation_rounds(const Quark& solved, const Parameter& quark_table,
                                 const std::string& source, int steps, TaskSetup& setup);

}  // namespace modqcd

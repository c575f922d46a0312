#pragma once

#include <memory>
#include <string>

#include "measurements/quarks/quark.hpp"
#include "solvers/multigrid/compressed_modes.hpp"
#include "tasks/registry.hpp"

/// The task that loads or computes a quark's CompressedModes, once on each configuration. A quark
/// asks for them with `low_modes.compress`, or else by being solved with the multigrid.
namespace modqcd {

struct SetUp {
  ObjectName modes;
  CompressionSettings settings;
};

bool has_compressed_low_modes(const Parameter& quark_table);

/// Whether the quark has compressed low modes, and the solver groups hold them.
bool preconditions_with_low_modes(const Parameter& quark_table);

/// For the multigrid: from those low modes, or else from the quark's `multigrid` table, or else
/// with the defaults. One task serves all solves.
SetUp add_set_up(const Parameter& quark_table, TaskSetup& setup);
bool has_set_up(const Parameter& quark_table, const TaskSetup& setup);

/// Checks an unused `multigrid` table and accepts it, so that one key can switch the method.
void pass_over_multigrid_table(const Parameter& quark_table, const TaskSetup& setup);

/// The set-up that the quark's `low_modes` ask for, whichever groups hold it.
SetUp add_compressed_low_modes(const Parameter& quark_table, TaskSetup& setup);

/// For a measurement of the type "eigenvalues" that has `compress`.
std::unique_ptr<Task> make_compressed_eigenvalues_task(const Parameter& table, Quark quark,
                                                       TaskSetup& setup);

}  // namespace modqcd

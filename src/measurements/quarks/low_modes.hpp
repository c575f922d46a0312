#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tasks/registry.hpp"

namespace modqcd {

/// The weighted modes of solvers/deflation.hpp, for one quark.
struct LowModes {
  Role holder = Role::solve;
  std::vector<ObjectName> parts;  ///< VectorSets, which travel one at a time
};

/// Those that a [quark.*] table asks for with `low_modes`. One task computes them, however many
/// solves use them. It refuses compressed ones.
LowModes read_low_modes(const Parameter& quark_table, TaskSetup& setup);

std::string low_modes_task_name(const Parameter& quark_table);

/// The rest are for a table of low modes, or of a measurement of eigenvalues.
Names low_mode_keys(const Names& further = {});
bool asks_to_compress(const Parameter& table);
Role read_holder(const Parameter& table);
std::optional<std::filesystem::path> read_directory(const Parameter& table);

}  // namespace modqcd

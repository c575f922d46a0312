#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/parameter.hpp"
#include "schedule/job.hpp"
#include "tasks/registry.hpp"

/// From what users write to tasks. Needs no MPI. Every refusal is an InputError.
namespace modqcd::input {

/// Whether a task may choose a method that takes more memory, to save time.
enum class Memory { ample, scarce };

/// Reads a TOML job, applies each KEY=VALUE of `overrides`, and lowers it.
Job read_job(const std::filesystem::path& path, const std::vector<std::string>& overrides,
             const TaskRegistry& registry, Memory memory = Memory::ample);

/// Checks a job's tables, makes their tasks and plans them.
Job lower_job(const Parameter& root, const TaskRegistry& registry, Memory memory = Memory::ample);

}  // namespace modqcd::input

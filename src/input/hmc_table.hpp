#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/parameter.hpp"
#include "measurements/gauge/generation.hpp"

namespace modqcd::input {

/// Reads a job's [hmc] table, and counts the chains that the job's directory holds already.
Generation read_generation(const Parameter& job, const std::filesystem::path& directory,
                           std::vector<std::string>& notes);

}  // namespace modqcd::input

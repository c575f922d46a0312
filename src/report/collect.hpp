#pragma once

#include <filesystem>

namespace modqcd::report {

/// Joins the finished results in a job's directory into one file, in which every dataset has a
/// leading configuration axis. Needs no MPI, and the job may be running.
void collect(const std::filesystem::path& directory, const std::filesystem::path& output);

}  // namespace modqcd::report

#pragma once

#include <filesystem>

namespace modqcd::report {

/// Writes report.html into a job's directory, from the timelines and the finished results there.
/// Needs no MPI, and the job may be running.
void write_report(const std::filesystem::path& directory);

}  // namespace modqcd::report

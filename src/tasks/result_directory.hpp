#pragma once

#include <filesystem>

#include "base/dataset.hpp"
#include "tasks/job.hpp"

/// Where a job's results go. One rank makes each call.
namespace modqcd {

/// Throws an InputError if the job will not be able to write there.
void prepare_result_directory(const Job& job);

std::filesystem::path result_path(const Job& job, int configuration);

/// Adds /job to the datasets and writes the configuration's file, whole or not at all.
void publish_results(const Job& job, int configuration, Datasets datasets);

/// Keeps a line on what was skipped, and why, for when the job's output is long gone.
void record_skip(const Job& job, const std::string& reason);

}  // namespace modqcd

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/parameter.hpp"
#include "campaign/job_tables.hpp"

/// What a job says, as far as that can be known without planning it.
namespace modqcd::input {

/// The job's tables, after its overrides. `name` stands for the text in messages.
Parameter parse_job(const JobText& job, const std::string& name);

/// The [section.<name>] tables. Their names become paths in result files.
std::span<const Parameter> named_tables(const Parameter& root, std::string_view section);

/// These describe results and explain a refusal to resume; fingerprints decide it. They include
/// the defaults only once the job has been lowered.
MeasurementKeys keys_of_measurements(const Parameter& root);

}  // namespace modqcd::input

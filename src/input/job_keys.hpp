#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/parameter.hpp"
#include "campaign/job_tables.hpp"

/// What a job says, as far as that can be known without planning it.
namespace modqcd::input {

/// Parses the job and applies its overrides. Messages call the text `name`.
Parameter parse_job(const JobText& job, const std::string& name);

/// The [section.<name>] tables. Their names become paths in result files.
std::span<const Parameter> named_tables(const Parameter& root, std::string_view section);

/// The keys describe results, and explain a refusal to resume. Fingerprints decide that refusal.
/// The defaults are included only after lower_job has read the job.
MeasurementKeys keys_of_measurements(const Parameter& root);

}  // namespace modqcd::input

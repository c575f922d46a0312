#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/parameter.hpp"
#include "schedule/job.hpp"

namespace modqcd {

/// By measurement: the keys of its table, and of the quarks and sources that it builds on.
using MeasurementKeys = std::map<std::string, ResolvedKeys>;

/// A job as a result file records it.
struct JobText {
  std::string text;
  std::vector<std::string> overrides;

  bool operator<(const JobText& other) const {
    return text != other.text ? text < other.text : overrides < other.overrides;
  }
};

/// What resuming needs from the reader of job files. The functions throw an InputError for a job
/// that cannot be read any more.
struct JobTables {
  enum class Spelling { resolved, as_written };

  MeasurementKeys keys;
  /// Plans an earlier job on this one's lattice.
  std::function<Job(const JobText& earlier, Spelling spelling)> plan;
  /// What the [gauge] or [hmc] table of an earlier job names today.
  std::function<Ensemble(const JobText& earlier)> ensemble;
};

/// The name of the measurement to which a task belongs: "pion" for "pion/exact".
std::string measurement_of(const std::string& task);

/// " (quark.light.mass was 0.1 and is 0.2)", for the measurement of `task`, or else for all. Empty
/// if nothing is known to differ.
std::string differences(const MeasurementKeys& old, const MeasurementKeys& now,
                        const std::string& task = {});

/// Whether the measurement of `task` has other `momenta`, or other `pairs` of them, in any table.
bool differ_in_momenta(const MeasurementKeys& old, const MeasurementKeys& now,
                       const std::string& task);

}  // namespace modqcd

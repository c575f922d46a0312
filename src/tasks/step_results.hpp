#pragma once

#include <string>
#include <vector>

#include "base/dataset.hpp"

namespace modqcd {

/// What one step adds to its configuration's result file, by path.
struct StepResults {
  Datasets rows;    ///< joined with those of other steps along their first axis
  Datasets labels;  ///< every step that gives one must give the same
};

/// TaskContext::record_checksum uses this path. It is removed before the results are joined.
inline constexpr const char* checksum_of_file_read = "job/checksum_of_file_read";

/// Adds a step's results to those of the steps before it. Throws an Error if they do not fit.
void append_results(const StepResults& step, Datasets& file);

}  // namespace modqcd

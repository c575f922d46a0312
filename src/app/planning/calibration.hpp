#pragma once

#include <optional>
#include <string>

#include "schedule/costs.hpp"
#include "schedule/job.hpp"
#include "tasks/registry.hpp"

namespace modqcd::app {

struct Calibration {
  Costs costs;
  std::string sample;  ///< what it was made on, in words
};

/// Times the first step of each task on one rank, for a minute at most. A large job is timed on a
/// small lattice of unit links, and scaled. Nothing of the job's is written. It starts and ends
/// MPI and Kokkos, so call it once. Where it cannot be done, it says why in a note.
std::optional<Calibration> calibrate(const Job& job, const TaskRegistry& registry);

}  // namespace modqcd::app

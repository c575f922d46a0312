#pragma once

#include <string>

#include "base/errors.hpp"
#include "tasks/job.hpp"
#include "tasks/layout.hpp"

namespace modqcd {

/// Does the job. `back_end` says what this rank computes on, for the opening lines. Collective over
/// the world; Kokkos must be running.
ExitStatus run_job(const Job& job, const Layout& layout, const std::string& back_end);

}  // namespace modqcd

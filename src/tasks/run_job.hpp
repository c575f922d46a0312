#pragma once

#include "fields/runtime.hpp"
#include "tasks/job.hpp"
#include "tasks/layout.hpp"
#include "tasks/messages.hpp"

namespace modqcd {

enum class Verbosity { quiet, normal };

/// Does what is left of the job. Collective over the world.
RunSummary run_job(const Job& job, const Layout& layout, const Runtime& runtime,
                   Verbosity verbosity = Verbosity::normal);

}  // namespace modqcd

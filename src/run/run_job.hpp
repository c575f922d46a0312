#pragma once

#include <optional>

#include "fields/back_end/runtime.hpp"
#include "run/layout.hpp"
#include "run/messages.hpp"
#include "schedule/job.hpp"

namespace modqcd {

enum class Verbosity { quiet, normal };

/// Does what is left of the job, or stops at a longer tail than is allowed: see schedule/tail.hpp.
/// Collective over the world.
RunSummary run_job(const Job& job, const Layout& layout, const Runtime& runtime,
                   Verbosity verbosity = Verbosity::normal,
                   std::optional<double> longest_tail_seconds = {});

}  // namespace modqcd

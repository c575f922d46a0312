#pragma once

#include "io/result_directory.hpp"
#include "measurements/gauge/running_chain.hpp"

namespace modqcd {

/// Takes the chain of the context's configuration from its start through thermalisation, and tunes
/// its sea on the way. It goes on from where an earlier run was stopped or killed. Collective.
ChainState thermalised(const Generation& generation, const io::ResultDirectory& directory,
                       const TaskContext& context);

}  // namespace modqcd

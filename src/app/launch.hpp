#pragma once

#include <functional>
#include <string>

#include "base/errors.hpp"
#include "comm/communicator.hpp"
#include "run/node_resources.hpp"

/// How a subcommand that runs on several ranks starts.
namespace modqcd::app {

/// Starts MPI and runs `program`, unless some rank's command line was refused.
ExitStatus run_on_all_ranks(
    const std::function<ExitStatus(const comm::Communicator& world)>& program);

/// Ends a launch in which this rank's command line is bad, with one message for all ranks.
ExitStatus refuse_on_all_ranks(const std::string& message);

}  // namespace modqcd::app

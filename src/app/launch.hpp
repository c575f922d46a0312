#pragma once

#include <string>

#include "app/command.hpp"

/// How a subcommand starts, alone or among the ranks of a launch.
namespace modqcd::app {

/// Does what a command line asks for, unless another rank's was refused or has a subcommand that
/// cannot run beside this one. `subcommand` is "run" or "bench dirac", say.
ExitStatus launch(const std::string& subcommand, const Action& action);

/// Ends a launch in which this rank's command line is bad, with one message for all ranks.
ExitStatus refuse_on_all_ranks(const std::string& message);

}  // namespace modqcd::app

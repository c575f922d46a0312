#pragma once

#include "tasks/registry.hpp"

namespace modqcd::app {

/// The whole program, with these kinds of task. Returns its exit status.
int run_command_line(int argc, const char* const* argv, const TaskRegistry& tasks);

}  // namespace modqcd::app

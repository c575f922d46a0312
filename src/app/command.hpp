#pragma once

#include <CLI/App.hpp>
#include <functional>

#include "base/errors.hpp"
#include "tasks/registry.hpp"

namespace modqcd::app {

/// What a command line asks for.
using Action = std::function<ExitStatus()>;

/// What a subcommand's file is given: it adds its parser, whose callback sets the action.
struct Commands {
  CLI::App& parser;
  Action& action;
  const TaskRegistry& tasks;
};

/// Checks that an option's value is an integer, and at least `lowest`.
CLI::Validator integer_from(int lowest);

void add_run_command(const Commands& commands);

}  // namespace modqcd::app

#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "base/errors.hpp"
#include "base/geometry.hpp"
#include "comm/communicator.hpp"
#include "tasks/registry.hpp"

namespace modqcd::app {

/// What a command line asks for: work for this process alone, or for all ranks together.
using SerialAction = std::function<ExitStatus()>;
using ParallelAction = std::function<ExitStatus(const comm::Communicator& world)>;
using Action = std::variant<SerialAction, ParallelAction>;

/// Each subcommand gets this. It adds its own parser here, whose callback sets the action.
struct Commands {
  CLI::App& parser;
  Action& action;
  const TaskRegistry& tasks;
};

/// Checks that an option's value is an integer, and at least `lowest`.
CLI::Validator integer_from(int lowest);

/// The seconds in H:MM:SS, or in Slurm's D-HH:MM:SS. Anything else is the parser's error for
/// `option`.
double parse_duration(const std::string& option, const std::string& text);

/// An option of four positive integers. `target` must outlive the parser.
template <class Target>
CLI::Option* add_extents(CLI::App& parser, const std::string& name, Target& target,
                         const std::string& help) {
  const auto store = [&target](const std::vector<int>& n) {
    target = Coordinate{n[0], n[1], n[2], n[3]};
  };
  return parser.add_option_function<std::vector<int>>(name, store, help)
      ->type_name("X Y Z T")
      ->expected(dimensions)
      ->allow_extra_args(false)
      ->transform(integer_from(1));
}

void add_run_command(const Commands& commands);
/// Returns the subcommand's parser, which is also used when the user leaves its name out.
const CLI::App& add_deck_command(const Commands& commands);
void add_file_commands(const Commands& commands);
void add_plan_command(const Commands& commands);
void add_doctor_command(const Commands& commands);
void add_status_command(const Commands& commands);
void add_result_commands(const Commands& commands);

}  // namespace modqcd::app

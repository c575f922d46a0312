#pragma once

#include <CLI/App.hpp>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "input/job_file.hpp"
#include "run/layout.hpp"

namespace modqcd::app {

/// The arguments of every subcommand that takes a job.
struct JobArguments {
  std::string file;
  std::vector<std::string> overrides;

  void add_to(CLI::App& parser) {
    parser.add_option("JOB.toml", file, "The job: see jobs.md, and the examples in jobs/")
        ->required();
    parser
        .add_option("--set", overrides,
                    "Override one key of the job; the value is TOML, or else a plain string. "
                    "May be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  [[nodiscard]] Job read(const TaskRegistry& tasks) const {
    return input::read_job(file, overrides, tasks);
  }
};

inline void add_group_options(CLI::App& parser, LaunchOptions& launch) {
  parser
      .add_option("--modcolor", launch.colour,
                  "Ranks with the same number form a group; also -modcolor")
      ->type_name("N")
      ->transform(integer_from(0));
  add_extents(parser, "--geom", launch.grid, "The group's process grid; also -geom");
}

inline void add_launch_options(CLI::App& parser, LaunchOptions& launch) {
  add_group_options(parser, launch);
  parser
      .add_option("--group-size", launch.group_size, "Cut this colour into groups of so many ranks")
      ->type_name("N")
      ->transform(integer_from(1));
}

}  // namespace modqcd::app

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "app/ranks.hpp"
#include "input/job_file.hpp"
#include "tasks/run_job.hpp"

namespace modqcd::app {
namespace {

struct RunArguments {
  std::string job_file;
  std::vector<std::string> overrides;
  LaunchOptions launch;
};

ExitStatus run(const RunArguments& arguments, const TaskRegistry& tasks,
               const comm::Communicator& world) {
  Job job;
  world.agree([&] { job = input::read_job(arguments.job_file, arguments.overrides, tasks); });
  const Layout layout = lay_out(job, world, arguments.launch);
  const Runtime runtime(share_of_node(world));
  return run_job(job, layout, runtime.description());
}

}  // namespace

void add_run_command(const Commands& commands) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App* parser = commands.parser.add_subcommand("run", "Run a job");
  parser->add_option("job", arguments->job_file, "The job, in TOML")
      ->required()
      ->type_name("JOB.toml");
  parser
      ->add_option("--modcolor", arguments->launch.colour,
                   "Ranks with the same number form a group; also -modcolor")
      ->type_name("N")
      ->transform(integer_from(0));
  parser
      ->add_option_function<std::vector<int>>(
          "--geom",
          [arguments](const std::vector<int>& n) {
            arguments->launch.grid = {n[0], n[1], n[2], n[3]};
          },
          "The group's process grid, X Y Z T; also -geom")
      ->type_name("N")
      ->expected(dimensions)
      ->allow_extra_args(false)
      ->transform(integer_from(1));
  parser
      ->add_option("--group-size", arguments->launch.group_size,
                   "Cut this colour into groups of so many ranks")
      ->type_name("N")
      ->transform(integer_from(1));
  parser
      ->add_option("--set", arguments->overrides,
                   "Override one key of the job; the value is TOML, or else a plain string")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  parser->footer(
      "Two solver groups that feed a contraction group:\n"
      "  mpirun -n 1 modqcd run job.toml -modcolor 0 : \\\n"
      "         -n 2 modqcd run job.toml -modcolor 1 -geom 1 1 1 2 : \\\n"
      "         -n 1 modqcd run job.toml -modcolor 2");
  parser->callback([arguments, commands] {
    commands.action = [arguments, &tasks = commands.tasks] {
      return run_on_all_ranks(
          [&](const comm::Communicator& world) { return run(*arguments, tasks, world); });
    };
  });
}

}  // namespace modqcd::app

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "app/job_arguments.hpp"
#include "app/stop_options.hpp"
#include "base/log.hpp"
#include "comm/launch/stop_request.hpp"
#include "fields/back_end/peak_memory.hpp"
#include "io/file_survey.hpp"
#include "measurements/outside/outside_groups.hpp"
#include "run/node_resources.hpp"
#include "run/run_job.hpp"

namespace modqcd::app {
namespace {

struct RunArguments {
  JobArguments job;
  LaunchOptions launch;
  StopOptions stop;
  std::optional<double> longest_tail;
  bool measures_memory = false;
};

/// Collective over the world.
void print_peaks(const PeakMemory& peak, const Layout& layout) {
  const comm::Groups& groups = layout.groups;
  const double bytes = groups.communicator().max(static_cast<double>(peak.bytes()));
  const auto lines =
      groups.gather_from_leaders(fmt::format("{}: a rank's peak memory was {} ({:.0f} bytes)",
                                             groups.own().name, format_bytes(bytes), bytes));
  if (!layout.is_coordinator()) return;
  for (const std::string& line : lines) log::info(line);
}

ExitStatus run(const RunArguments& arguments, const TaskRegistry& tasks,
               const comm::Communicator& world) {
  std::optional<input::JobFile> file;
  RoleTable roles;
  world.agree([&] { roles = file.emplace(arguments.job.file, arguments.job.overrides).roles(); });
  // The coordinator has to look at every input file anyway, to see what is left to do.
  io::FileSurvey survey(world,
                        coordinating_rank(roles, file->runs_chains(), world, arguments.launch));
  Job job;
  survey.agree([&] { job = file->lower(tasks); });
  agree_on_silence_limit(arguments.launch, job.streams.deadline_seconds, world);
  const Layout layout = lay_out(job, world, arguments.launch);
  const Runtime runtime(
      share_of_node(world, does_heavy_work(layout.roles[layout.groups.own_index()])));
  if (!fits(job, layout, runtime)) {
    survey.agree([&] { job = file->lower(tasks, input::Memory::scarce); });
  }
  job.outside->connect(layout.groups, arguments.launch.group_size, job.streams);
  std::optional<double> longest_tail;
  if (world.any(arguments.longest_tail.has_value()))
    longest_tail = world.max(arguments.longest_tail.value_or(0));
  std::optional<PeakMemory> peak;
  if (world.any(arguments.measures_memory)) peak.emplace();
  const ExitStatus status = run_job(job, layout, runtime, Verbosity::normal, longest_tail).status;
  if (peak && status == ExitStatus::done) print_peaks(*peak, layout);
  return job.outside->finish(status);
}

}  // namespace

void add_run_command(const Commands& commands) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App* parser = commands.parser.add_subcommand("run", "Run a job");
  arguments->job.add_to(*parser);
  add_launch_options(*parser, arguments->launch);
  arguments->stop.add_to(*parser,
                         "Stop after this long with status 75, as on SIGUSR1; run again to resume");
  parser
      ->add_option_function<std::string>(
          "--longest-tail",
          [arguments](const std::string& text) {
            arguments->longest_tail = parse_duration("--longest-tail", text);
          },
          "Stop with status 75 when all solves are done, if the rest would take longer than this")
      ->type_name("H:MM:SS");
  parser->add_flag("--peak-memory", arguments->measures_memory,
                   "Print at the end the most memory that a rank of each group has held");
  add_silence_limit(*parser, arguments->launch);
  parser->footer(
      "Two solver groups that feed a contraction group:\n"
      "  mpirun -n 1 modqcd run job.toml -modcolor 0 : \\\n"
      "         -n 2 modqcd run job.toml -modcolor 1 -geom 1 1 1 2 : \\\n"
      "         -n 1 modqcd run job.toml -modcolor 2");
  parser->callback([arguments, commands] {
    arguments->stop.start();
    commands.action = [arguments, &tasks = commands.tasks](const comm::Communicator& world) {
      comm::stop_on_signal();
      return run(*arguments, tasks, world);
    };
  });
}

}  // namespace modqcd::app

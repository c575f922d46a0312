#include <memory>
#include <string>
#include <vector>

#include "app/commands/bench.hpp"
#include "app/job_arguments.hpp"
#include "base/log.hpp"
#include "bench/pipeline_benchmark.hpp"
#include "bench/schedule_benchmark.hpp"
#include "bench/split_benchmark.hpp"
#include "bench/split_loads.hpp"

namespace modqcd::app {
namespace {

void add_load_options(CLI::App& parser, bench::SplitBenchmark& benchmark) {
  std::vector<std::string> names;
  for (const bench::Load& load : bench::all_loads()) names.emplace_back(load.name);
  CLI::Option* load =
      parser
          .add_option("--load", benchmark.loads,
                      "Launch whole jobs, split and in one group, and time them to their exit")
          ->check(CLI::IsMember(names))
          ->excludes("--gauge", "--pairs", "--modcolor", "--geom", "--group-size");
  parser
      .add_option("--solver-program", benchmark.solver_program,
                  "The program that the solver group runs; by default this one")
      ->type_name("FILE")
      ->check(CLI::Validator(CLI::ExistingFile).description(""))
      ->needs(load);
  parser.add_option("--launcher", benchmark.launcher, "The command that launches the jobs")
      ->capture_default_str()
      ->needs(load);
  parser.add_option("--records", benchmark.records, "Keep each run's output and timeline there")
      ->type_name("DIRECTORY")
      ->needs(load);
  const auto add = [&](const std::string& name, int& count, const std::string& help) {
    add_count(parser, name, count, help);
    parser.get_option(name)->needs(load);
  };
  add("--cpu-groups", benchmark.cpu_groups, "How many CPU groups run beside the solver group");
  add("--cpu-group-size", benchmark.cpu_group_size, "How many ranks each CPU group has");
  add("--modes", benchmark.modes, "How many low modes the loads 'sloppy' and 'fields' use");
  add("--repeats", benchmark.repeats, "How many times each launch is made");
}

}  // namespace

void add_pipeline_benchmark(CLI::App& benchmarks, const Commands& commands) {
  const auto benchmark = std::make_shared<bench::PipelineBenchmark>();
  CLI::App& parser = *benchmarks.add_subcommand(
      "pipeline", "Time a job by three routes, or whole loads split and in one group");
  add_launch_options(parser, benchmark->launch);
  add_extents(parser, "--lattice", benchmark->lattice, "The extents; 8 8 8 8 by default");
  parser
      .add_option("--gauge", benchmark->gauge,
                  "Fill the lattice with copies of this field, not with unit links")
      ->type_name("FILE");
  parser.add_option("--ls", benchmark->ls, "Extent of the fifth dimension")
      ->capture_default_str()
      ->transform(integer_from(2));
  parser.add_option("--mass", benchmark->mass, "The quark's mass")->capture_default_str();
  add_count(parser, "--configurations", benchmark->configurations,
            "How many configurations the job has");
  add_count(parser, "--sources", benchmark->sources, "How many sources each configuration has");
  parser.add_flag_callback(
      "--pairs", [benchmark] { benchmark->contracts_pairs = true; },
      "Contract two pions on all pairs of noise sources, not all mesons on each point source");
  parser
      .add_option("--directory", benchmark->directory,
                  "The folder for the benchmark's temporary files")
      ->type_name("DIRECTORY");
  const auto split = std::make_shared<bench::SplitBenchmark>();
  add_load_options(parser, *split);
  parser.footer(
      "Examples:\n  mpirun -n 3 modqcd bench pipeline --gauge lat.1000 --sources 4\n"
      "  modqcd bench pipeline --load mesons store --solver-program build-cuda/bin/modqcd");
  const CLI::Option* json =
      parser.add_flag("--json")->description("Print one JSON object instead of a table");
  parser.callback([=, &parser] {
    const auto print = [as_json = json->count() > 0](const bench::Figures& figures) {
      log::info(as_json ? bench::as_json(figures) : bench::as_table(figures));
      return ExitStatus::done;
    };
    if (split->loads.empty()) {
      commands.action = [=](const comm::Communicator& world) {
        const bench::Figures figures = bench::run(*benchmark, world);
        return world.is_leader() ? print(figures) : ExitStatus::done;
      };
      return;
    }
    if (parser.count("--configurations") == 0) benchmark->configurations = 4;
    if (parser.count("--sources") > 0) split->sources = benchmark->sources;
    commands.action = [=] { return print(bench::run(*split, *benchmark)); };
  });
}

void add_schedule_benchmark(CLI::App& benchmarks, const Commands& commands) {
  const auto benchmark = std::make_shared<bench::ScheduleBenchmark>();
  CLI::App& parser =
      *benchmarks.add_subcommand("schedule", "Time the planner and the scheduler alone");
  add_count(parser, "--configurations", benchmark->configurations,
            "How many configurations the job has");
  add_count(parser, "--sources", benchmark->sources,
            "How many sources each configuration has; two quarks start from each");
  add_count(parser, "--solver-groups", benchmark->solver_groups,
            "How many solver groups are simulated");
  print_figures(parser, commands, [benchmark](const comm::Communicator& /*world*/) {
    return bench::run(*benchmark);
  });
}

}  // namespace modqcd::app

#include <memory>

#include "app/commands/bench.hpp"
#include "app/job_arguments.hpp"
#include "bench/pipeline_benchmark.hpp"
#include "bench/schedule_benchmark.hpp"

namespace modqcd::app {

void add_pipeline_benchmark(CLI::App& benchmarks, const Commands& commands) {
  const auto benchmark = std::make_shared<bench::PipelineBenchmark>();
  CLI::App& parser = *benchmarks.add_subcommand(
      "pipeline", "Time one job streamed, all in the solver groups, and through the disk");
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
  add_count(parser, "--configurations", benchmark->configurations, "How many");
  add_count(parser, "--sources", benchmark->sources, "On each configuration");
  parser.add_flag_callback(
      "--pairs", [benchmark] { benchmark->contracts_pairs = true; },
      "Contract two pions on all pairs of noise sources, not all mesons on each point source");
  parser.add_option("--directory", benchmark->directory, "Where files go for the time of the run")
      ->type_name("DIRECTORY");
  parser.footer("Example:\n  mpirun -n 3 modqcd bench pipeline --gauge lat.1000 --sources 4");
  print_figures(parser, commands, [benchmark](const comm::Communicator& world) {
    return bench::run(*benchmark, world);
  });
}

void add_schedule_benchmark(CLI::App& benchmarks, const Commands& commands) {
  const auto benchmark = std::make_shared<bench::ScheduleBenchmark>();
  CLI::App& parser =
      *benchmarks.add_subcommand("schedule", "Time the planner and the scheduler alone");
  add_count(parser, "--configurations", benchmark->configurations, "How many");
  add_count(parser, "--sources", benchmark->sources, "On each configuration, with two quarks each");
  add_count(parser, "--solver-groups", benchmark->solver_groups, "How many are simulated");
  print_figures(parser, commands, [benchmark](const comm::Communicator& /*world*/) {
    return bench::run(*benchmark);
  });
}

}  // namespace modqcd::app

#include <memory>

#include "app/commands/bench.hpp"
#include "app/job_arguments.hpp"
#include "bench/hmc_benchmarks.hpp"

namespace modqcd::app {

void add_hmc_benchmark(CLI::App& benchmarks, const Commands& commands) {
  const auto benchmark = std::make_shared<bench::HmcBenchmark>();
  CLI::App& parser =
      *benchmarks.add_subcommand("hmc", "Time the link update, the gauge forces and the flow");
  add_extents(parser, "--lattice", benchmark->lattice, "The extents; 16 16 16 16 by default");
  add_extents(parser, "--geom", benchmark->grid, "The process grid; also -geom");
  parser.footer("Example:\n  modqcd bench hmc --lattice 32 32 32 32");
  print_kernel_figures(parser, commands, [benchmark](const comm::Communicator& world) {
    return bench::run(*benchmark, world);
  });
}

void add_handover_benchmark(CLI::App& benchmarks, const Commands& commands) {
  const auto benchmark = std::make_shared<bench::HandoverBenchmark>();
  CLI::App& parser = *benchmarks.add_subcommand(
      "handover", "Time a Markov chain with an I/O group beside it, and without");
  add_launch_options(parser, benchmark->launch);
  add_extents(parser, "--lattice", benchmark->lattice, "The extents; 8 8 8 8 by default");
  add_count(parser, "--configurations", benchmark->configurations,
            "How many configurations the chain hands over");
  add_count(parser, "--every", benchmark->every,
            "The trajectories from one configuration to the next");
  add_count(parser, "--flow-steps", benchmark->flow_steps, "On each");
  parser
      .add_option("--directory", benchmark->directory,
                  "The folder for the benchmark's temporary files")
      ->type_name("DIRECTORY");
  parser.footer("Example:\n  mpirun -n 2 modqcd bench handover --lattice 16 16 16 16 --every 20");
  print_figures(parser, commands, [benchmark](const comm::Communicator& world) {
    return bench::run(*benchmark, world);
  });
}

}  // namespace modqcd::app

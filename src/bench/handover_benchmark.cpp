#include <fmt/format.h>

#include "base/errors.hpp"
#include "bench/hmc_benchmarks.hpp"
#include "bench/scratch_folder.hpp"
#include "hmc/gauge_action.hpp"
#include "hmc/markov_chain.hpp"
#include "input/job_file.hpp"
#include "input/toml_reader.hpp"
#include "measurements/built_in.hpp"
#include "measurements/gauge/generation.hpp"
#include "run/node_resources.hpp"
#include "run/run_job.hpp"

namespace modqcd::bench {
namespace {

Job make_job(const HandoverBenchmark& benchmark, const std::filesystem::path& directory) {
  constexpr double flow_step = 0.02;
  Parameter root = input::parse_toml(
      fmt::format(R"(measure.flow = {{type = "flow", step = {}, times = [{}]}}
          output = {{}}
          [hmc]
          lattice = [{}]
          action = "wilson"
          beta = 6.0
          seed = 1
          thermalise = 2
          trajectories = {}
          every = {})",
                  flow_step, flow_step * benchmark.flow_steps, to_string(benchmark.lattice, ", "),
                  std::int64_t{benchmark.configurations} * benchmark.every, benchmark.every),
      "the benchmark's job");
  root.find_to_change("output")->set({{"directory", "output.directory", ""}, directory.string()});
  return input::lower_job(root, built_in_tasks());
}

/// Times a chain that runs alone, with no links to hand over.
double seconds_per_trajectory(const Generation& generation, const Lattice& lattice) {
  const GaugeField links(lattice);
  set_unit_links(links);
  hmc::MarkovChain chain(links, hmc::quenched(generation.couplings), generation.integrator);
  hmc::Noise noise;
  return median_seconds(lattice.communicator, 0, [&] {
    ++noise.trajectory;
    chain.advance(noise);
  });
}

}  // namespace

Figures run(const HandoverBenchmark& benchmark, const comm::Communicator& world) {
  LaunchOptions launch = benchmark.launch;
  if (!world.any(launch.colour.has_value())) launch.colour = world.rank();
  Job job;
  // A name that holds no chain, until the groups have agreed on a folder.
  world.agree([&] { job = make_job(benchmark, benchmark.directory / "modqcd-handover"); });
  const Layout layout = lay_out(job, world, launch);
  if (layout.groups.count() != 2 || job.ensemble.chains != 1) {
    throw InputError("bench handover needs two groups of different colours; try mpirun -n 2");
  }
  const bool runs_chain = layout.roles[layout.groups.own_index()][Role::hmc];
  const Runtime runtime(share_of_node(world, runs_chain));
  const ScratchFolder folder(benchmark.directory, "handover", layout);

  job = make_job(benchmark, folder.path() / "two_groups");
  const RunSummary streamed = run_job(job, layout, runtime, Verbosity::quiet);
  RunSummary alone;
  double bare = 0;
  if (runs_chain) {
    job = make_job(benchmark, folder.path() / "one_group");
    const Layout one_group = lay_out(job, layout.lattice.communicator, {.grid = launch.grid});
    alone = run_job(job, one_group, runtime, Verbosity::quiet);
    bare = seconds_per_trajectory(*job.generation, layout.lattice);
  }
  const auto handing_over = [&](const RunSummary& run) {
    return world.max(runs_chain ? 1 - run.evolving_seconds / run.chain_seconds : 0);
  };
  const int trajectories = job.generation->thermalise + job.generation->trajectories;
  const std::vector<std::string> back_ends =
      layout.groups.gather_from_leaders(runtime.description());
  return {{"lattice", benchmark.lattice},
          {"io_back_end", back_ends.front()},
          {"hmc_back_end", back_ends.back()},
          {"steps", job.generation->integrator.steps},
          {"every", benchmark.every},
          {"flow_steps", benchmark.flow_steps},
          {"seconds_per_bare_trajectory", world.max(bare)},
          {"two_groups_seconds_per_trajectory", streamed.chain_seconds / trajectories},
          {"two_groups_handover_fraction", handing_over(streamed)},
          {"two_groups_seconds", streamed.seconds},
          {"one_group_seconds_per_trajectory", world.max(alone.chain_seconds / trajectories)},
          {"one_group_handover_fraction", handing_over(alone)},
          {"one_group_seconds", world.max(alone.seconds)}};
}

}  // namespace modqcd::bench

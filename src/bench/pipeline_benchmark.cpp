#include "bench/pipeline_benchmark.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "bench/pipeline_variants.hpp"
#include "bench/scratch_folder.hpp"
#include "input/job_file.hpp"
#include "input/toml_reader.hpp"
#include "io/result_directory.hpp"
#include "io/result_file.hpp"
#include "measurements/built_in.hpp"
#include "run/node_resources.hpp"
#include "run/run_job.hpp"

namespace modqcd::bench {
namespace {

namespace fs = std::filesystem;

/// Those with n² up to `largest`.
std::string momenta(int largest) {
  std::vector<std::string> list;
  for (int i = 0; i < 5 * 5 * 5; ++i) {
    const std::array n{i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2};
    if (n[0] * n[0] + n[1] * n[1] + n[2] * n[2] <= largest)
      list.push_back(fmt::format("[{}]", fmt::join(n, ", ")));
  }
  return fmt::format("[{}]", fmt::join(list, ", "));
}

std::string measurement_tables(const PipelineBenchmark& benchmark) {
  if (benchmark.contracts_pairs) {
    return fmt::format(R"(source.s = {{type = "z2_wall", seed = 1, times = [{}]}}
        measure.load = {{type = "two_pion", source = "s", quark = "q", momenta = {}}})",
                       fmt::join(std::vector(benchmark.sources, 0), ", "), momenta(4));
  }
  std::vector<std::string> positions;
  for (int i = 0; i < benchmark.sources; ++i) {
    positions.push_back("[" + to_string(canonical_coordinate(i, benchmark.lattice), ", ") + "]");
  }
  return fmt::format(R"(source.s = {{type = "point", positions = [{}]}}
      measure.load = {{type = "meson", source = "s", quarks = ["q", "q"], gammas = "all", momenta = {}}})",
                     fmt::join(positions, ", "), momenta(4));
}

Job make_job(const PipelineBenchmark& benchmark) {
  if (benchmark.contracts_pairs && benchmark.sources < 2) {
    throw InputError("--pairs needs --sources 2 or more");
  }
  const std::string text = fmt::format(R"(gauge = {{start = "unit", lattice = [{}]}}
      quark.q = {{mass = {}, m5 = 1.8, ls = {}, b = 1.5, c = 0.5}}
      output.directory = "."
      {})",
                                       to_string(benchmark.lattice, ", "), benchmark.mass,
                                       benchmark.ls, measurement_tables(benchmark));
  Job job = input::lower_job(input::parse_toml(text, "the benchmark's job"), built_in_tasks());
  job.placement = Placement::by_role;  // so that work runs where each route's name says
  job.ensemble.configurations.clear();
  for (int i = 0; i < benchmark.configurations; ++i)
    job.ensemble.configurations.push_back({std::to_string(i)});
  return job;
}

/// With three colours or more, the lowest reads and writes and the next contracts.
Layout lay_out_groups(Job& job, const comm::Communicator& world, LaunchOptions launch) {
  if (!world.any(launch.colour.has_value())) launch.colour = world.rank();
  const comm::Groups groups(world, launch.colour);
  if (groups.count() < 2)
    throw InputError("bench pipeline needs two groups or more; start it with mpirun -n 3");
  if (groups.count() > 2) {
    job.roles[Role::io] = std::vector{groups[0].colour};
    job.roles[Role::contract] = std::vector{groups[1].colour};
  }
  return lay_out(job, world, launch);
}

}  // namespace

double deviation(const fs::path& file, const fs::path& reference) {
  using Complex = std::complex<double>;
  const Datasets found_file = io::read_result_file(file);
  const Datasets wanted_file = io::read_result_file(reference);
  double difference = 0;
  double largest = 0;
  for (const auto& entry : wanted_file) {
    const auto& found = values_of<Complex>(found_file, entry.first);
    const auto& wanted = values_of<Complex>(wanted_file, entry.first);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      difference = std::max(difference, std::abs(found.at(i) - wanted[i]));
      largest = std::max(largest, std::abs(wanted[i]));
    }
  }
  return difference / largest;
}

Figures run(const PipelineBenchmark& benchmark, const comm::Communicator& world) {
  Job job;
  world.agree([&] { job = make_job(benchmark); });
  const Layout layout = lay_out_groups(job, world, benchmark.launch);
  const Runtime runtime(share_of_node(world, layout.roles[layout.groups.own_index()][Role::solve]));
  const ScratchFolder scratch(benchmark.directory, "pipeline", layout);
  const fs::path& folder = scratch.path();

  Figures figures{
      {"lattice", benchmark.lattice},
      {"ls", benchmark.ls},
      {"groups", layout.groups.count()},
      {"solver_back_end", layout.groups.gather_from_leaders(runtime.description()).back()},
      {"propagators", std::int64_t{benchmark.configurations} * benchmark.sources},
      {"load", std::string(benchmark.contracts_pairs ? "pairs" : "mesons")},
      {"contractions", std::int64_t{benchmark.configurations} *
                           job.tasks[*job.tasks.find("load")].declaration.steps}};
  const TaskGraph tasks = std::exchange(job.tasks, {});
  double worst = 0;
  for (const auto& [route, name] : {std::pair<Route, std::string>(Route::streamed, "streamed"),
                                    {Route::in_solver_group, "in_solver_group"},
                                    {Route::through_disk, "through_disk"}}) {
    job.tasks = reroute(tasks, route, benchmark.gauge, folder);
    job.plan = make_plan(job.tasks);
    job.directory = folder / name;
    const RunSummary summary = run_job(job, layout, runtime, Verbosity::quiet);
    figures.push_back({name + "_seconds", summary.seconds});
    figures.push_back({name + "_solving_fraction", summary.solving_fraction});
    if (!layout.is_coordinator()) continue;
    const Configuration& last = job.ensemble.configurations.back();
    worst = std::max(worst, deviation(io::ResultDirectory(job.directory).result(last.name),
                                      io::ResultDirectory(folder / "streamed").result(last.name)));
  }
  figures.push_back({"largest_difference", world.max(worst)});
  return figures;
}

}  // namespace modqcd::bench

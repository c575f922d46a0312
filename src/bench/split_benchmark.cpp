#include "bench/split_benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/log.hpp"
#include "bench/page_cache.hpp"
#include "bench/split_account.hpp"
#include "bench/split_loads.hpp"
#include "bench/split_workbench.hpp"
#include "io/result_directory.hpp"

namespace modqcd::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::array launches{Launch::single, Launch::split};

/// Repeats count from 1.
std::string run_name(const Load& load, Launch launch, int repeat) {
  return fmt::format("{}_{}_{}", load.name, launch == Launch::single ? "single" : "split", repeat);
}

/// Adds a run's figures, and tells them in one line. `plan` takes its costs from the run `teacher`.
/// If that is the same run, it only replays it.
void report_run(const std::string& name, const Expense& measured, Launch launch,
                const std::string& teacher, const Workbench& bench, Figures& figures) {
  const Expense planned = bench.plan(launch, teacher);
  const std::string verb = teacher == name ? "replayed" : "predicted";
  const SolverAccount account =
      account_of_solver(bench.folder() / name, measured.seconds, bench.start_seconds(name));
  const double solving_fraction = account.solving / measured.seconds;
  figures.push_back({name + "_seconds", measured.seconds});
  figures.push_back({fmt::format("{}_{}_seconds", name, verb), planned.seconds});
  figures.push_back({name + "_peak_bytes", measured.peak_bytes});
  figures.push_back({name + "_predicted_peak_bytes", planned.peak_bytes});
  figures.push_back({name + "_solving_fraction", solving_fraction});
  std::string line =
      fmt::format("{}: {:.2f} s ({} {:.2f}), {} (predicted {}), solving {:.1f}%; seconds of", name,
                  measured.seconds, verb, planned.seconds, format_bytes(measured.peak_bytes),
                  format_bytes(planned.peak_bytes), 100 * solving_fraction);
  for (const auto& [heading, seconds] : account.other) {
    figures.push_back({fmt::format("{}_{}_seconds", name, heading), seconds});
    line += fmt::format(" {} {:.2f}", heading, seconds);
  }
  log::note(line);
}

/// Each run starts in a fresh directory, so it has to learn its costs. It is predicted from the
/// repeat before it, and the first from the last.
void time_load(const Load& load, int repeats, int configurations, const Workbench& bench,
               Figures& figures) {
  std::vector inputs{bench.folder() / "ensemble"};
  if (load.reads_modes) inputs.push_back(bench.folder() / "modes");
  std::map<std::string, Expense> measured;
  std::map<Launch, double> total;
  double cached = 0;
  for (int repeat = 1; repeat <= repeats; ++repeat) {
    for (const Launch launch : launches) {
      const std::string name = run_name(load, launch, repeat);
      cached = std::max(cached, drop_from_page_cache(inputs));
      measured[name] = bench.run(launch, name);
      log::note(fmt::format("{}: {:.2f} s", name, measured[name].seconds));
      total[launch] += measured[name].seconds;
      remove_all(bench.folder() / name / "stored");
    }
  }
  for (const Launch launch : launches) {
    for (int repeat = 1; repeat <= repeats; ++repeat) {
      const std::string name = run_name(load, launch, repeat);
      const std::string other = run_name(load, launch, repeat > 1 ? repeat - 1 : repeats);
      report_run(name, measured[name], launch, other, bench, figures);
    }
  }
  const auto last_result = [&](Launch launch) {
    return io::ResultDirectory(bench.folder() / run_name(load, launch, repeats))
        .result(fmt::format("cfg.{}.nersc", configurations * trajectories_between_configurations));
  };
  const std::string name(load.name);
  const double saved = 1 - total[Launch::split] / total[Launch::single];
  const double difference = deviation(last_result(Launch::split), last_result(Launch::single));
  figures.push_back({name + "_saved_fraction", saved});
  figures.push_back({name + "_cached_fraction", cached});
  figures.push_back({name + "_largest_difference", difference});
  log::note(fmt::format(
      "{}: the split saves {:.1f}%; {:.0f}% of the input was cached; results differ by {:.0e}",
      name, 100 * saved, 100 * cached, difference));
}

}  // namespace

Figures run(const SplitBenchmark& benchmark, const PipelineBenchmark& size) {
  const Workbench bench(benchmark, size.directory);
  const auto make_input = [&](const std::string& name, const std::string& job) {
    bench.set_job(job);
    log::note(fmt::format("{}: made in {:.1f} s", name, bench.run(Launch::single, name).seconds));
  };
  make_input("ensemble", ensemble_job(size));

  Figures figures{{"lattice", size.lattice},
                  {"ls", size.ls},
                  {"configurations", size.configurations},
                  {"modes", benchmark.modes}};
  std::set<std::string> timed;
  for (const std::string& name : benchmark.loads) {
    if (!timed.insert(name).second) continue;
    const Load& load = *std::ranges::find(all_loads(), name, &Load::name);
    if (load.reads_modes && !exists(bench.folder() / "modes"))
      make_input("eigenvalues", modes_job(size, benchmark.modes));
    const int sources = benchmark.sources.value_or(load.usual_sources);
    figures.push_back({name + "_sources", sources});
    bench.set_job(load_job(load, size, sources, benchmark.modes));
    time_load(load, benchmark.repeats, size.configurations, bench, figures);
  }
  return figures;
}

}  // namespace modqcd::bench

#include "app/planning/calibration.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "app/launcher.hpp"
#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "campaign/fingerprints.hpp"
#include "comm/launch/own_program.hpp"
#include "fields/back_end/runtime.hpp"
#include "input/job_file.hpp"
#include "input/toml_reader.hpp"
#include "measurements/quarks/solve_task.hpp"
#include "measurements/sources/source.hpp"
#include "run/step_runner.hpp"
#include "schedule/cost_model.hpp"

namespace modqcd::app {
namespace {

namespace fs = std::filesystem;

constexpr double longest_seconds = 60;

/// Whether this executable solves on the job's own lattice in about `longest_seconds`.
bool is_small(const Coordinate& lattice) {
  return volume(lattice) <= (back_end().is_gpu ? volume({16, 16, 16, 32}) : volume({8, 8, 8, 16}));
}

/// Gives every `directory` of the job, at any depth, a folder in `scratch`.
void redirect(Parameter& table, const fs::path& scratch) {
  for (const Parameter& entry : table.entries()) {
    Parameter& value = *table.find_to_change(entry.key());
    if (value.is_table()) {
      redirect(value, scratch / value.key());
    } else if (value.key() == "directory") {
      value = Parameter(value.place(), scratch.string());
    }
  }
}

/// The time extent stays, so that slices and separations keep their meaning. A GPU needs more sites
/// to be kept busy.
void shrink(Parameter& root, const Job& job) {
  const std::string lattice = fmt::format("[{0}, {0}, {0}, {1}]", back_end().is_gpu ? 12 : 4,
                                          job.ensemble.lattice[time_direction]);
  input::apply_override(root, job.generation ? "hmc.lattice=" + lattice
                                             : "gauge={start = 'unit', lattice = " + lattice + "}");
  Parameter* sources = root.find_to_change("source");
  if (sources == nullptr) return;
  for (const Parameter& source : sources->entries()) {
    const auto task = job.tasks.find(source_task_name(source.key()));
    if (!task || source.find("positions") == nullptr) continue;
    input::apply_override(
        *sources->find_to_change(source.key()),
        fmt::format("positions={{random = {}, seed = 1}}", job.tasks[*task].declaration.steps));
  }
}

Job sample_of(const Job& job, const fs::path& scratch, const TaskRegistry& registry) {
  Parameter root = input::parse_toml(job.text, "the job");
  for (const std::string& assignment : job.overrides) input::apply_override(root, assignment);
  redirect(root, scratch);
  if (!is_small(job.ensemble.lattice)) shrink(root, job);
  return input::lower_job(root, registry);
}

/// The first step of each task, and all steps that these build on. Tasks that only move fields are
/// left out.
std::set<int> steps_to_time(const Job& job) {
  std::set<int> tasks;
  std::vector<int> steps;
  for (int step = 0; step < std::ssize(job.plan.steps); ++step) {
    const int task = job.plan.steps[step].task;
    if (!job.tasks[task].declaration.only_moves_fields && tasks.insert(task).second)
      steps.push_back(step);
  }
  return with_makers(job.plan, steps);
}

/// Null if the job has no such task, or if that is no solve.
const SolveTask* solves_named(const std::string& task, const Job& job) {
  const auto number = job.tasks.find(task);
  return number ? dynamic_cast<const SolveTask*>(job.tasks[*number].task.get()) : nullptr;
}

/// How many times as long a step of the sample would take with the iterations that the whole job's
/// links need. Unit links need far fewer.
double iteration_factor(const std::string& task, const StepResults& results, const Job& sample,
                        const Job& whole) {
  const SolveTask* solves = solves_named(task, whole);
  if (solves == nullptr || is_small(whole.ensemble.lattice)) return 1;
  const auto& iterations = values_of<std::int64_t>(results.rows, "solves/iterations");
  const double taken = std::reduce(iterations.begin(), iterations.end(), 0.0) *
                       solves_named(task, sample)->applications_per_iteration();
  const double usual = solves->usual_applications().value_or(0) * solves->columns();
  return std::max(1.0, usual / std::max(1.0, taken));
}

/// A step that fails stays untimed, and so do those that build on it. `job` is a sample of `whole`.
Costs time_steps(const Job& job, const Job& whole, const comm::Communicator& rank) {
  const Runtime runtime;
  const bool is_gpu = runtime.device().has_value();
  CostModel model(job, {Hardware{is_gpu, 1, is_gpu ? 1 : runtime.host_threads()}});
  const Stopwatch spent;
  const auto is_late = [&] { return spent.seconds() > longest_seconds; };
  const Lattice lattice{rank, {job.ensemble.lattice}};
  StepRunner runner(job.tasks, job.plan, job.ensemble.configurations, lattice, is_late);

  Costs sizes;
  std::set<int> done;
  const auto is_made = [&](int input) { return done.contains(job.plan.objects[input].producer); };
  for (const int step : steps_to_time(job)) {
    const Plan::Step& planned = job.plan.steps[step];
    if (is_late() || !std::ranges::all_of(planned.inputs, is_made)) continue;
    try {
      const Stopwatch stopwatch;
      const StepOutcome outcome = runner.run({0, step});
      const TaskGraph::Entry& task = job.tasks[planned.task];
      model.learn({.item = {0, step}},
                  stopwatch.seconds() * iteration_factor(task.name, outcome.results, job, whole));
      sizes.result_bytes[task.name] = bytes_in(outcome.results, task.declaration.steps);
      done.insert(step);
    } catch (const Error& error) {
      log::note(std::string("left out of the calibration: ") + error.what());
    }
  }
  sizes.fill_in(model.costs());
  return sizes;
}

}  // namespace

std::optional<Calibration> calibrate(const Job& job, const TaskRegistry& registry) {
  if (is_rank_beside_other_commands()) {
    log::note("no calibration, since this is one rank of a launch");
    return {};
  }
  const fs::path scratch =
      fs::temp_directory_path() / fmt::format("modqcd-calibration-{}", getpid());
  std::optional<Calibration> calibration;
  comm::run_parallel([&](const comm::Communicator& /*world*/) {
    try {
      const Job sample = sample_of(job, scratch, registry);
      const Coordinate& lattice = sample.ensemble.lattice;
      Costs costs = time_steps(sample, job, comm::this_rank_alone());
      costs.scale_lattice(lattice, job.ensemble.lattice);
      calibration = {costs, lattice == job.ensemble.lattice
                                ? job.ensemble.configurations.front().name
                                : fmt::format("a {} lattice of unit links, with the iterations "
                                              "that are usual for each quark's mass",
                                              to_string(lattice))};
    } catch (const Error& error) {
      log::note(std::string("no calibration: ") + error.what());
    }
    return ExitStatus::done;
  });
  std::error_code harmless;
  fs::remove_all(scratch, harmless);
  return calibration;
}

}  // namespace modqcd::app

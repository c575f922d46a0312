#include "app/slurm/sbatch_options.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <span>

#include "app/command.hpp"
#include "base/log.hpp"
#include "comm/mpi_library.hpp"
#include "io/pending_file.hpp"
#include "schedule/sizing.hpp"

namespace modqcd::app {
namespace {

namespace fs = std::filesystem;

/// With another plug-in, every rank may take itself for the only one.
std::string usual_plug_in() {
  const std::string library = comm::library_version();
  if (library.starts_with("Open MPI")) return "pmix";
  // Vendors' MPICHs have plug-ins of their own, which their sites make the default.
  const bool is_vendors = library.find("ParaStation") != std::string::npos ||
                          library.find("pscom") != std::string::npos;
  return library.starts_with("MPICH") && !is_vendors ? "pmi2" : "";
}

void check_time(const Submission& submission) {
  if (submission.time.empty()) return;
  // Slurm may send the signal up to a minute early.
  if (parse_duration("--time", submission.time) <= submission.signal_seconds + 60) {
    throw InputError(fmt::format(
        "--time {} leaves no time to work, as the signal comes up to {} s before the end; raise "
        "it, or lower --signal-before",
        submission.time, submission.signal_seconds + 60));
  }
}

/// A slip such as "--sbatch job.toml" must not destroy a file.
void check_destination(const fs::path& path) {
  std::error_code absent;
  if (exists(path, absent) && !is_written_by_plan(path)) {
    throw InputError(
        fmt::format("'{}' exists, and modqcd plan did not write it; remove it or name another file",
                    path.string()));
  }
  if (path.has_parent_path() && !is_directory(path.parent_path(), absent)) {
    throw InputError(fmt::format("the directory of '{}' does not exist", path.string()));
  }
}

}  // namespace

void SbatchOptions::add_to(CLI::App& parser) {
  const std::string group = "Slurm";
  CLI::Option* sbatch = parser.add_option("--sbatch", path_, "Write a heterogeneous job's script")
                            ->type_name("FILE")
                            ->group(group);
  const auto add = [&](const char* name, auto& value, const char* type, const char* description) {
    return parser.add_option(name, value, description)
        ->type_name(type)
        ->group(group)
        ->needs(sbatch);
  };
  sbatch->needs(add("--partition", partitions_, "NAME NODES [KEY=VALUE]",
                    "Nodes for one colour. Keys: ranks and gpus (a node), cpus (a rank), "
                    "group-size, geom, program, wrapper, setup, option"));
  add("--time", settings_.time, "H:MM:SS", "The length of one allocation")
      ->each([](const std::string& text) { parse_duration("--time", text); });
  add("--account", settings_.account, "NAME", "The account to charge");
  add("--mpi", settings_.mpi, "PLUG-IN", "For srun; by default, the one that suits this build");
  add("--signal-before", settings_.signal_seconds, "SECONDS",
      "Stop so long before the time limit; by default 120")
      ->transform(integer_from(1));
  add("--requeues", settings_.requeues, "N", "Queue again at most so often; by default 20")
      ->transform(integer_from(0));
}

Submission SbatchOptions::submission_for(const Job& job, const std::string& job_file) const {
  Submission submission = settings_;
  check_time(submission);
  submission.name = fs::path(job_file).stem().string();
  submission.directory = fs::current_path().string();
  submission.run_arguments = {job_file};
  for (const std::string& setting : job.overrides) {
    submission.run_arguments.insert(submission.run_arguments.end(), {"--set", setting});
  }
  if (submission.mpi.empty()) submission.mpi = usual_plug_in();
  for (const auto& words : partitions_) {
    Component& component = submission.components.emplace_back(parse_component(words));
    if (component.program.empty()) component.program = fs::read_symlink("/proc/self/exe").string();
  }
  cast_components(submission.components, job);
  return submission;
}

void SbatchOptions::write_script(const Job& job, const std::string& job_file,
                                 std::optional<double> bytes_per_rank) const {
  if (partitions_.empty()) return;
  const Submission submission = submission_for(job, job_file);
  for (const Component& component : submission.components) {
    if (bytes_per_rank && does_heavy_work(component.roles)) {
      check_fit(size_job(job, component.group_ranks()), *bytes_per_rank);
    }
  }
  const std::string script = sbatch_script(submission);
  check_destination(path_);
  io::PendingFile file(path_);
  file.append(std::as_bytes(std::span(script)));
  file.commit();

  for (const Component& component : submission.components) {
    log::note(describe(component));
    if (component.gpus_per_node > 0 && !does_heavy_work(component.roles)) {
      log::warning(fmt::format("-modcolor {} has GPUs but does not solve; add a CPU --partition",
                               component.colour));
    }
  }
  log::note("wrote " + path_ + "; submit it with sbatch");
}

}  // namespace modqcd::app

#include "app/slurm/sbatch_options.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <regex>
#include <span>

#include "app/command.hpp"
#include "app/commands/doctor.hpp"
#include "app/slurm/component_keys.hpp"
#include "base/log.hpp"
#include "base/subprocess.hpp"
#include "comm/mpi_library.hpp"
#include "fields/back_end/runtime.hpp"
#include "io/pending_file.hpp"

namespace modqcd::app {
namespace {

namespace fs = std::filesystem;

/// The value for srun --mpi. With the wrong plug-in, every rank may take itself for the only one.
std::string usual_plug_in(const Site& site) {
  const char* set_by_site = std::getenv("SLURM_MPI_TYPE");
  if (set_by_site != nullptr && *set_by_site != '\0') return set_by_site;
  if (!site.mpi.empty()) return site.mpi;
  const std::string library = comm::library_version();
  if (library.starts_with("Open MPI")) return "pmix";
  // Vendors' MPICHs have plug-ins of their own, which their sites make the default.
  const bool is_vendors = library.find("ParaStation") != std::string::npos ||
                          library.find("pscom") != std::string::npos;
  return library.starts_with("MPICH") && !is_vendors ? "pmi2" : "";
}

void check_time(const Submission& submission) {
  if (submission.time.empty()) return;
  const double seconds = parse_duration("--time", submission.time);
  for (const Component& component : submission.components) {
    const std::string& longest = component.longest_time;
    if (longest.empty() || seconds <= parse_duration("max-time", longest)) continue;
    throw InputError(fmt::format(
        "--time {} is more than the max-time of {}, which is {}; lower it, and the job will queue "
        "itself again",
        submission.time, component.partition, longest));
  }
  const std::string& limit = submission.doctor_time_limit;
  if (!limit.empty() && seconds <= parse_doctor_time_limit(limit)) {
    throw InputError(fmt::format("--time {} must be longer than the doctor's --time-limit {}",
                                 submission.time, limit));
  }
  // Slurm may send the signal up to a minute early.
  if (!submission.runs_doctor && seconds <= submission.signal_seconds + 60) {
    throw InputError(fmt::format(
        "--time {} leaves no time to work, as the signal comes up to {} s before the end; raise "
        "it, or lower --signal-before",
        submission.time, submission.signal_seconds + 60));
  }
}

/// Nothing if the program does not say, as when it cannot start on a login node.
std::optional<bool> is_built_for_gpus(const std::string& program) {
  if (program.empty()) return back_end().is_gpu;
  const std::string version =
      output_of("timeout 20 " + shell_word(program) + " --version </dev/null 2>/dev/null")
          .value_or("");
  std::smatch name;
  if (!std::regex_search(version, name, std::regex(R"(\nback end +(\w+))"))) return {};
  return name[1] != "OpenMP" && name[1] != "Serial" && name[1] != "Threads";
}

void check_program(const Component& component) {
  const bool has_gpus = component.gpus_per_node > 0;
  if (is_built_for_gpus(component.program).value_or(has_gpus) == has_gpus) return;
  throw InputError(fmt::format(
      "--partition {}: {} is built for {}, but the nodes have {}; name another with program=PATH",
      component.partition, component.program.empty() ? "this program" : component.program,
      has_gpus ? "CPUs" : "GPUs", has_gpus ? "GPUs" : "no gpus=N"));
}

/// Links in the last part stay, as a program may care by what name it was called.
fs::path absolute_path(const fs::path& path) {
  return weakly_canonical(absolute(path).parent_path()) / path.filename();
}

/// A bare name is left to the search path, which a partition's modules may set.
std::string full_name_of(const std::string& program) {
  if (program.empty()) return fs::read_symlink("/proc/self/exe");
  return program.find('/') == std::string::npos ? program : absolute_path(program).string();
}

/// It is no error, as the program may yet be built, or lie on a disk that only the nodes see.
void warn_of_absent_program(const Component& component) {
  const fs::path program = component.program;
  std::error_code absent;
  if (program.is_relative()) return;
  if (is_regular_file(program, absent) && access(program.c_str(), X_OK) == 0) return;
  const bool awaits_shell = component.program.find_first_of("~$") != std::string::npos;
  log::warning(fmt::format("--partition {}: there is no program '{}' here{}", component.partition,
                           component.program,
                           awaits_shell ? "; write its path out, without ~ or $" : ""));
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
  CLI::Option* partition =
      parser
          .add_option("--partition", partitions_,
                      "Nodes for one colour. Keys: ranks, gpus and memory (a node), cpus (a rank), "
                      "gpu-memory, group-size, geom, program, modules, and more in clusters.md")
          ->type_name("NAME NODES [KEY=VALUE]")
          ->group(group);
  sbatch->needs(partition);
  parser
      .add_option_function<std::string>(
          "--site", [this](const std::string& name) { site_ = read_site(name); },
          "The cluster's profile: frontier, jupiter, juwels, lumi, perlmutter, or a file")
      ->type_name("NAME|FILE")
      ->group(group)
      ->needs(partition);
  CLI::Option* doctor =
      parser
          .add_flag("--doctor", settings_.runs_doctor, "Have the script run 'doctor', not the job")
          ->group(group)
          ->needs(sbatch);
  add("--time-limit", settings_.doctor_time_limit, "H:MM:SS", "Pass this limit to the doctor")
      ->needs(doctor)
      ->each(parse_doctor_time_limit);
  add("--time", settings_.time, "H:MM:SS", "The length of one allocation")
      ->each([](const std::string& text) { parse_duration("--time", text); });
  add("--account", settings_.account, "NAME", "The account to charge");
  add("--mpi", settings_.mpi, "PLUG-IN",
      "The MPI plug-in of srun; by default SLURM_MPI_TYPE, the profile's, or the one that suits "
      "this build");
  add("--stripes", stripes_, "N", "Stripe large results over so many disks of Lustre; 0 for none")
      ->transform(integer_from(0));
  add("--signal-before", settings_.signal_seconds, "SECONDS",
      "Stop this many seconds before the time limit; by default 120")
      ->transform(integer_from(1));
  add("--requeues", settings_.requeues, "N",
      "Queue the job again at most this many times; by default 20")
      ->transform(integer_from(0));
}

std::vector<Component> SbatchOptions::components(const Job& job) const {
  std::vector<Component> components;
  for (const auto& words : partitions_) {
    if (words.size() < 2 || words[0].empty() || words[0].find('=') != std::string::npos) {
      throw InputError("--partition takes a name, a number of nodes, and then any KEY=VALUE");
    }
    components.push_back(parse_component(words, site_.nodes_of(words[0])));
  }
  if (!components.empty()) cast_components(components, job);
  return components;
}

Submission SbatchOptions::submission_for(const Job& job, const std::string& job_file) const {
  Submission submission = settings_;
  submission.components = components(job);
  check_time(submission);
  submission.name = fs::path(job_file).stem().string();
  submission.directory = fs::current_path();
  submission.job_file = absolute_path(job_file);
  submission.job_text = job.text;
  submission.overrides = job.overrides;
  submission.results = absolute_path(job.directory);
  if (submission.account.empty()) submission.account = site_.account;
  submission.usual_mpi = usual_plug_in(site_);
  submission.stripes = stripes_.value_or(site_.stripes);
  for (Component& component : submission.components) {
    check_program(component);
    component.program = full_name_of(component.program);
  }
  return submission;
}

void SbatchOptions::write_script(const Job& job, const std::string& job_file) const {
  const Submission submission = submission_for(job, job_file);
  const std::string script = sbatch_script(submission);
  check_destination(path_);
  io::PendingFile file(path_);
  file.append(std::as_bytes(std::span(script)));
  file.commit();

  for (const Component& component : submission.components) {
    log::note(describe(component));
    warn_of_absent_program(component);
    if (component.gpus_per_node > 0 && !does_heavy_work(component.roles)) {
      log::warning(fmt::format("-modcolor {} has GPUs but does not solve; add a CPU --partition",
                               component.colour));
    }
  }
  if (site_.is_untried) {
    log::note(fmt::format(
        "the profile {} follows the site's manuals, and is untried there; read the script first",
        site_.name));
  }
  log::note("wrote " + path_ + "; submit it with sbatch");
}

}  // namespace modqcd::app

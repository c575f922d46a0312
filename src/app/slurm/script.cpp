#include "app/slurm/script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <regex>

#include "base/errors.hpp"
#include "base/subprocess.hpp"

namespace modqcd::app {
namespace {

constexpr std::string_view opening =
    "#!/bin/bash\n# Written by modqcd plan. Submit it with sbatch, and again to resume.\n";

bool is_plain(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
         std::string_view("_-.").find(c) != std::string_view::npos;
}

std::string directive(const std::string& options) {
  if (options.find_first_of("\r\n") != std::string::npos) {
    throw InputError("an option of sbatch must not hold a line break: " + options);
  }
  return "#SBATCH " + options + "\n";
}

/// What sbatch and srun must both be told: srun does not inherit --cpus-per-task.
std::string shape_of(const Component& component) {
  std::string shape =
      fmt::format("--nodes={} --ntasks-per-node={}", component.nodes, component.ranks_per_node);
  if (component.cpus_per_rank)
    shape += fmt::format(" --cpus-per-task={}", *component.cpus_per_rank);
  return shape;
}

std::string plain_name(const Submission& submission) {
  std::string name = submission.name;
  std::ranges::replace_if(name, std::not_fn(is_plain), '_');
  return name;
}

/// Slurm reads the whole path as a pattern, in which %j stands for the job's number.
std::string log_pattern(const Submission& submission) {
  const std::string stem = submission.directory / plain_name(submission);
  if (stem.find('\\') != std::string::npos) {
    throw InputError(fmt::format("Slurm cannot write a log in '{}', whose name has a backslash",
                                 submission.directory.string()));
  }
  return std::regex_replace(stem, std::regex("%"), "%%") + "-%j.log";
}

std::string job_directives(const Submission& submission) {
  std::string text = directive("--job-name=" + plain_name(submission));
  text += directive("--output=" + shell_word(log_pattern(submission)) + " --open-mode=append");
  if (submission.runs_doctor) return text;
  return text + directive(fmt::format("--signal=USR1@{} --requeue", submission.signal_seconds));
}

std::string component_directives(const Component& component, const Submission& submission) {
  std::string request;
  if (!component.slurm_partition.empty())
    request += "--partition=" + shell_word(component.slurm_partition) + " ";
  if (!component.constraint.empty())
    request += "--constraint=" + shell_word(component.constraint) + " ";
  request += shape_of(component);
  if (component.gpus_per_node > 0)
    request += fmt::format(" --gres=gpu:{}", component.gpus_per_node);
  // Slurm cannot start one MPI program on components that share a node.
  const bool may_share_node = std::ranges::count(submission.components, component.slurm_partition,
                                                 &Component::slurm_partition) > 1;
  if (!component.cpus_per_rank || may_share_node) request += " --exclusive";

  std::string text = directive(request);
  if (!submission.time.empty()) text += directive("--time=" + submission.time);
  if (!submission.account.empty()) text += directive("--account=" + shell_word(submission.account));
  for (const std::string& option : component.options) text += directive(option);
  return text;
}

/// sbatch keeps the script as it was submitted, and with it this text. It refuses a script that has
/// Windows' line ends, so those are spelled out.
std::string copy_of_job(const Submission& submission) {
  return fmt::format(
      R"(
# The job as plan read it. Editing its file changes nothing in this run.
export MODQCD_JOB={stem}"-$SLURM_JOB_ID.toml"
printf %s {text} >"$MODQCD_JOB" || exit
original={original}
if [[ -f $original ]] && ! cmp -s "$original" "$MODQCD_JOB"; then
  echo "modqcd: warning: $original has changed since 'modqcd plan' wrote this script." \
    "This run uses the earlier text; for the new one, plan and submit again." >&2
fi
)",
      fmt::arg("stem", shell_word(submission.directory / plain_name(submission))),
      fmt::arg("text", std::regex_replace(shell_word(submission.job_text), std::regex("\r"),
                                          R"('$$'\r'')")),
      fmt::arg("original", shell_word(submission.job_file)));
}

std::string striping(const Submission& submission) {
  if (submission.stripes == 0) return "";
  return fmt::format(R"(
# On Lustre, spread what a file has beyond 256 MiB over several disks.
results={}
mkdir -p "$results" || exit
lfs setstripe -E 256M -c 1 -E -1 -c {} "$results" ||
  echo "modqcd: note: $results is not striped; plan with --stripes 0 if it is not on Lustre" >&2
)",
                     shell_word(submission.results), submission.stripes);
}

std::string subcommand(const Submission& submission) {
  if (submission.runs_doctor) {
    const std::string& limit = submission.doctor_time_limit;
    return "doctor --directory " + shell_word(submission.results) +
           (limit.empty() ? "" : " --time-limit " + shell_word(limit));
  }
  std::string text = R"(run "$MODQCD_JOB")";
  for (const std::string& setting : submission.overrides) text += " --set " + shell_word(setting);
  return text;
}

/// The shell function that each rank of the component runs. It ends in exec, so that signals reach
/// the program.
std::string component_function(std::size_t index, const Submission& submission) {
  const Component& component = submission.components[index];
  std::string text = fmt::format("\n# {}\ncomponent_{}() {{\n", describe(component), index);
  if (!component.modules.empty()) {
    text += "  module load";
    for (const std::string& name : component.modules) text += " " + shell_word(name);
    text += " || exit\n";
  }
  if (component.binding == Binding::none) text += "  export MODQCD_BIND=none\n";
  for (const auto& [name, value] : component.environment) {
    text += fmt::format("  export {}={}\n", name, shell_word(value));
  }
  for (const std::string& command : component.setup) text += "  " + command + " || exit\n";
  text += "  exec ";
  if (!component.wrapper.empty()) text += component.wrapper + " ";
  text += shell_word(component.program) + " " + subcommand(submission);
  text += fmt::format(" -modcolor {}", component.colour);
  if (component.group_size) text += fmt::format(" --group-size {}", *component.group_size);
  if (component.grid) text += " -geom " + to_string(*component.grid, " ");
  return text + fmt::format("\n}}\nexport -f component_{}\n", index);
}

std::string srun_options(const Component& component) {
  std::string options = shape_of(component);
  const bool slurm_binds = component.binding == Binding::by_slurm ||
                           (component.binding == Binding::automatic && component.cpus_per_rank);
  if (!slurm_binds) options += " --cpu-bind=none";
  for (const std::string& option : component.srun_options) options += " " + option;
  return options;
}

/// srun itself heeds SLURM_MPI_TYPE, but an option would beat that.
std::string srun_with_plug_in(const Submission& submission) {
  if (!submission.mpi.empty()) return "srun --mpi=" + shell_word(submission.mpi);
  if (submission.usual_mpi.empty()) return "srun";
  return fmt::format("plug_in=${{SLURM_MPI_TYPE:-{}}}\nsrun --mpi=\"$plug_in\"",
                     shell_word(submission.usual_mpi));
}

std::string launch(const Submission& submission) {
  std::vector<std::string> segments;
  for (const Component& component : submission.components) {
    segments.push_back(
        fmt::format("  {} bash -c component_{}", srun_options(component), segments.size()));
  }
  return fmt::format(R"(
# srun would ask all components for the first one's memory, and dies if they state it differently.
unset "${{!SLURM_MEM_PER_@}}"
{} --kill-on-bad-exit --export=ALL \
{}
status=$?
)",
                     srun_with_plug_in(submission), fmt::join(segments, " : \\\n"));
}

std::string requeue(int times) {
  if (times == 0) return "";
  return fmt::format(R"(
# 75 means that it stopped on the signal with work left; the next allocation resumes.
if ((status == 75 && ${{SLURM_RESTART_COUNT:-0}} < {})); then
  scontrol requeue "$SLURM_JOB_ID"
fi
)",
                     times);
}

}  // namespace

std::string sbatch_script(const Submission& submission) {
  std::string script(opening);
  script += "# shellcheck disable=SC2317  # srun calls the functions\n";
  script += job_directives(submission);
  for (const Component& component : submission.components) {
    if (&component != &submission.components.front()) script += directive("hetjob");
    script += component_directives(component, submission);
  }
  script += "\ncd " + shell_word(submission.directory) + " || exit\n";
  if (!submission.runs_doctor) script += copy_of_job(submission);
  script += striping(submission);
  for (std::size_t index = 0; index < submission.components.size(); ++index) {
    script += component_function(index, submission);
  }
  script += launch(submission);
  if (!submission.runs_doctor) script += requeue(submission.requeues);
  return script + "exit \"$status\"\n";
}

bool is_written_by_plan(const std::filesystem::path& path) {
  std::string start(opening.size(), ' ');
  if (is_regular_file(path)) std::ifstream(path).read(start.data(), std::ssize(start));
  return start == opening;
}

}  // namespace modqcd::app

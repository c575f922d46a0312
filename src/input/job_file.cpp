#include "input/job_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/parameter.hpp"
#include "campaign/job_tables.hpp"
#include "input/gauge_table.hpp"
#include "input/hmc_table.hpp"
#include "input/job_keys.hpp"
#include "input/shorthands.hpp"
#include "io/text_file.hpp"
#include "measurements/correlators/missing_signs.hpp"
#include "measurements/gauge/hmc.hpp"
#include "measurements/gauge/links.hpp"
#include "measurements/outside/outside_groups.hpp"
#include "measurements/quarks/quark.hpp"
#include "measurements/quarks/stand_in.hpp"
#include "measurements/sources/source.hpp"

namespace modqcd::input {
namespace {

constexpr std::size_t largest_job_mib = 16;

RoleTable read_roles(const Parameter& root) {
  RoleTable roles;
  const Parameter* table = root.find("groups");
  if (table == nullptr) return roles;
  Names keys{"placement"};
  for (const Role role : all_roles) keys.push_back(name_of(role));
  table->allow_only(keys);
  for (const Role role : all_roles) {
    const Parameter* colours = table->find(name_of(role));
    if (colours == nullptr) continue;
    roles[role].emplace();
    for (const Parameter& colour : colours->items()) roles[role]->push_back(colour.integer(0));
  }
  return roles;
}

Placement read_placement(const Parameter& root) {
  const Parameter* table = root.find("groups");
  const Parameter* placement = table != nullptr ? table->find("placement") : nullptr;
  const bool keeps_roles = placement != nullptr && placement->choice({"auto", "roles"}) == 1;
  return keeps_roles ? Placement::by_role : Placement::by_cost;
}

comm::StreamOptions read_stream_options(const Parameter& root) {
  comm::StreamOptions options;
  const Parameter* table = root.find("streams");
  if (table == nullptr) return options;
  table->allow_only({"deadline_seconds", "report_after_seconds", "packet_bytes"});
  if (const Parameter* seconds = table->find("deadline_seconds")) {
    options.deadline_seconds = seconds->positive_real();
  }
  if (const Parameter* seconds = table->find("report_after_seconds")) {
    options.report_after_seconds = seconds->positive_real();
  }
  if (const Parameter* bytes = table->find("packet_bytes")) {
    options.packet_bytes = bytes->integer(1, comm::StreamOptions::largest_packet_bytes);
  }
  return options;
}

std::filesystem::path read_directory(const Parameter& root) {
  const Parameter& output = root.at("output");
  output.allow_only({"directory", "large_result_mib"});
  return read_path(output.at("directory"));
}

/// What the present job lends to an earlier one, whose text is read again from stored results.
struct Host {
  Ensemble ensemble;
  std::filesystem::path directory;
  TaskRegistry registry;
};

/// The ensemble, the directory, and the tasks that give each configuration's links.
/// An earlier job gets the ensemble of `host` for its [gauge] table, and that job's directory.
void add_gauge_fields(const Parameter& root, bool skips_failures, const Host* host, Job& job) {
  const Parameter* hmc = root.find("hmc");
  if (hmc == nullptr) {
    job.ensemble =
        host != nullptr ? host->ensemble : read_ensemble(root.at("gauge"), skips_failures);
    job.directory = host != nullptr ? host->directory : read_directory(root);
    if (job.roles[Role::hmc]) root.at("groups").at("hmc").refuse("needs an [hmc] table");
    add_gauge_task(job.tasks, skips_failures);
    return;
  }
  if (root.find("gauge") != nullptr) {
    hmc->refuse("takes the place of [gauge], so a job has only one of them; see hmc.start");
  }
  job.directory = host != nullptr ? host->directory : read_directory(root);
  job.generation = std::make_shared<Generation>(read_generation(root, job.directory, job.notes));
  job.ensemble = job.generation->ensemble(job.directory, std::max(job.generation->begun_chains, 1));
  add_hmc_tasks(job.tasks, *job.generation, job.directory, skips_failures);
}

/// Smearing and the sums over a slice take all fields to be periodic, as a twist leaves them.
void warn_of_boundary_in_space(const Parameter& table, const Quark& quark, const TaskSetup& setup) {
  for (int mu = 0; mu < time_direction; ++mu) {
    if (quark.boundary_sign(mu) > 0) continue;
    setup.warn(table.describe(
        "is antiperiodic in space, so its baryons, its mesons with a periodic quark and its "
        "smeared correlators depend on where the source lies; a twist of 0.5 in place of the "
        "boundary -1 gives the same physics without that; see docs/conventions.md"));
    return;
  }
}

void add_tasks(const Parameter& root, const TaskRegistry& registry, Memory memory, Job& job) {
  job.outside = std::make_shared<OutsideGroups>();
  TaskSetup setup{root,         job.ensemble.lattice, job.tasks,   job.notes,
                  job.ensemble, job.directory,        *job.outside};
  setup.is_short_of_memory = memory == Memory::scarce;
  setup.warn = [&job](const std::string& text) { job.warnings.insert(text); };
  // A quark becomes a task only when a measurement asks for its propagators.
  for (const Parameter& table : named_tables(root, "quark")) {
    const Quark quark = read_quark(table, root);
    if (quark.stand_in) {
      job.notes.push_back(table.describe(describe(*quark.stand_in)));
    } else {
      warn_of_boundary_in_space(table, quark, setup);
    }
  }
  for (const Parameter& table : named_tables(root, "source")) {
    registry.add_task(source_task_name(table.key()), TaskKind::Section::source, table, setup);
  }
  const std::set<std::string> reserved{"gauge", "job", "solves"};
  for (const Parameter& table : named_tables(root, "measure")) {
    if (reserved.contains(table.key())) {
      table.refuse(
          fmt::format("needs another name: every result file has its own /{}", table.key()));
    }
    registry.add_task(table.key(), TaskKind::Section::measure, table, setup);
  }
  if (named_tables(root, "measure").empty() && !job.generation) {
    job.notes.emplace_back("the job has no [measure.*] table, so it only checks the gauge fields");
  }
}

Job lower(const Parameter& root, const TaskRegistry& registry, const Host* host, Memory memory) {
  root.allow_only({"gauge", "hmc", "quark", "solver", "smearing", "source", "measure", "output",
                   "groups", "streams"});
  const bool skips_failures = read_common_solver(root).skips_failures;
  Job job;
  job.roles = read_roles(root);
  job.placement = read_placement(root);
  job.streams = read_stream_options(root);
  add_gauge_fields(root, skips_failures, host, job);
  if (const Parameter* mib =
          host == nullptr ? root.at("output").find("large_result_mib") : nullptr) {
    job.large_result_bytes = mib->positive_real() * (1 << 20);
  }
  add_tasks(root, registry, memory, job);
  if (host == nullptr) {
    for (const Parameter* unread : root.unread()) unread->refuse("has no effect here");
  }
  job.plan = make_plan(job.tasks);
  job.canonical = root.canonical();
  return job;
}

Job plan_earlier(const JobText& earlier, JobTables::Spelling spelling, const Host& host) {
  std::vector<std::string> notes;
  Parameter root = written_out(parse_job(earlier, "an earlier job"), notes);
  if (spelling == JobTables::Spelling::as_written) root.keep_as_written();
  Job job = lower(root, host.registry, &host, Memory::ample);
  job.tables = std::make_shared<JobTables>(JobTables{keys_of_measurements(root), {}, {}});
  return job;
}

Ensemble earlier_ensemble(const JobText& earlier, const Host& host) {
  const Parameter root = parse_job(earlier, "an earlier job");
  const Parameter* hmc = root.find("hmc");
  if (hmc == nullptr) return read_ensemble(root.at("gauge"), /*skips_failures=*/true);
  std::vector<std::string> notes;
  const Generation generation = read_generation(root, host.directory, notes);
  return generation.ensemble(host.directory, std::max(generation.begun_chains, 1));
}

}  // namespace

Job lower_job(const Parameter& root, const TaskRegistry& registry, Memory memory) {
  std::vector<std::string> notes;
  const Parameter full = written_out(root, notes);
  Job job = lower(full, registry, nullptr, memory);
  job.notes.insert(job.notes.end(), notes.begin(), notes.end());
  for (const Parameter& table : named_tables(full, "measure")) {
    if (!MissingSigns::of(table, full).any()) continue;
    job.warnings.insert(table.describe(
        "joins quarks with different boundaries in time, and is stored without the sign that this "
        "gives it; see docs/conventions.md if your own script averages over its sources"));
  }
  // Plans are the same on all configurations, so one of them is enough.
  const Host host{
      {job.ensemble.lattice, {job.ensemble.configurations.back()}}, job.directory, registry};
  job.tables = std::make_shared<JobTables>(
      JobTables{keys_of_measurements(full),
                [host](const JobText& earlier, JobTables::Spelling spelling) {
                  return plan_earlier(earlier, spelling, host);
                },
                [host](const JobText& earlier) { return earlier_ensemble(earlier, host); }});
  return job;
}

JobFile::JobFile(const std::filesystem::path& path, std::vector<std::string> overrides)
    : path_(path),
      text_(io::read_text_file(path, "job", largest_job_mib)),
      overrides_(std::move(overrides)) {}

RoleTable JobFile::roles() const {
  return read_roles(tables());
}

bool JobFile::runs_chains() const {
  return tables().find("hmc") != nullptr;
}

Job JobFile::lower(const TaskRegistry& registry, Memory memory) const {
  Job job = lower_job(tables(), registry, memory);
  job.text = text_;
  job.overrides = overrides_;
  return job;
}

Parameter JobFile::tables() const {
  return parse_job({text_, overrides_}, path_);
}

Job read_job(const std::filesystem::path& path, const std::vector<std::string>& overrides,
             const TaskRegistry& registry, Memory memory) {
  return JobFile(path, overrides).lower(registry, memory);
}

}  // namespace modqcd::input

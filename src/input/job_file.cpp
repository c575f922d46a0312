#include "input/job_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "base/parameter.hpp"
#include "input/gauge_table.hpp"
#include "input/hmc_table.hpp"
#include "input/toml_reader.hpp"
#include "io/text_file.hpp"
#include "measurements/gauge/hmc.hpp"
#include "measurements/gauge/links.hpp"
#include "measurements/outside/outside_groups.hpp"
#include "measurements/quarks/quark.hpp"
#include "measurements/sources/source.hpp"

namespace modqcd::input {
namespace {

constexpr std::size_t largest_job_mib = 16;

/// The [section.<name>] tables. Their names become paths in result files.
std::span<const Parameter> named_tables(const Parameter& root, std::string_view section) {
  const Parameter* tables = root.find(section);
  if (tables == nullptr) return {};
  for (const Parameter& table : tables->entries()) {
    const std::string& name = table.key();
    if (!table.is_table()) {
      table.refuse(fmt::format("must stand in a table with a name, such as [{}.first]", section));
    }
    if (name.empty() || name == "." || name.find_first_of({'/', '\0'}) != std::string::npos) {
      table.refuse("needs another name: one without '/', and neither empty nor '.'");
    }
  }
  return tables->entries();
}

RoleTable read_roles(const Parameter& root) {
  RoleTable roles;
  const Parameter* table = root.find("groups");
  if (table == nullptr) return roles;
  Names keys;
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
  output.allow_only({"directory"});
  return read_path(output.at("directory"));
}

/// The ensemble, the directory, and the tasks that give each configuration's links.
void add_gauge_fields(const Parameter& root, bool skips_failures, Job& job) {
  const Parameter* hmc = root.find("hmc");
  if (hmc == nullptr) {
    job.ensemble = read_ensemble(root.at("gauge"), skips_failures);
    job.directory = read_directory(root);
    if (job.roles[Role::hmc]) root.at("groups").at("hmc").refuse("needs an [hmc] table");
    add_gauge_task(job.tasks, skips_failures);
    return;
  }
  if (root.find("gauge") != nullptr) {
    hmc->refuse("takes the place of [gauge], so a job has only one of them; see hmc.start");
  }
  job.directory = read_directory(root);
  job.generation = std::make_shared<Generation>(read_generation(*hmc, job.directory, job.notes));
  job.ensemble = job.generation->ensemble(job.directory, std::max(job.generation->begun_chains, 1));
  add_hmc_tasks(job.tasks, *job.generation, job.directory, skips_failures);
}

void add_tasks(const Parameter& root, const TaskRegistry& registry, Job& job) {
  job.outside = std::make_shared<OutsideGroups>();
  TaskSetup setup{root,         job.ensemble.lattice, job.tasks,   job.notes,
                  job.ensemble, job.directory,        *job.outside};
  setup.warn = [&job](const std::string& text) { job.warnings.insert(text); };
  // A quark becomes a task only when a measurement asks for its propagators.
  for (const Parameter& table : named_tables(root, "quark")) read_quark(table, root);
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

}  // namespace

Job lower_job(const Parameter& root, const TaskRegistry& registry) {
  root.allow_only(
      {"gauge", "hmc", "quark", "solver", "source", "measure", "output", "groups", "streams"});
  const bool skips_failures = read_common_solver(root).skips_failures;
  Job job;
  job.roles = read_roles(root);
  job.streams = read_stream_options(root);
  add_gauge_fields(root, skips_failures, job);
  add_tasks(root, registry, job);
  for (const Parameter* unread : root.unread()) unread->refuse("has no effect here");
  job.plan = make_plan(job.tasks);
  job.canonical = root.canonical();
  return job;
}

Job read_job(const std::filesystem::path& path, const std::vector<std::string>& overrides,
             const TaskRegistry& registry) {
  const std::string text = io::read_text_file(path, "job", largest_job_mib);
  Parameter root = parse_toml(text, path);
  for (const std::string& assignment : overrides) apply_override(root, assignment);
  Job job = lower_job(root, registry);
  job.text = text;
  job.overrides = overrides;
  return job;
}

}  // namespace modqcd::input

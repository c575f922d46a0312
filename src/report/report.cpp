#include "report/report.hpp"

#include <fmt/format.h>

#include <array>
#include <span>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "io/pending_file.hpp"
#include "report/histories/chain_section.hpp"
#include "report/physics/correlators.hpp"
#include "report/physics/recorded_jobs.hpp"
#include "report/provenance.hpp"
#include "report/results.hpp"
#include "report/runs/run_section.hpp"
#include "report/runs/timeline_figure.hpp"
#include "report/section.hpp"

namespace modqcd::report {
namespace {

std::string summary(const std::vector<io::ResultFile>& files, const std::vector<Run>& runs) {
  double seconds = 0;
  for (const Run& run : runs) seconds += run.time.seconds();
  std::string text = counted(files.size(), "finished configuration");
  if (!runs.empty()) {
    text += fmt::format(", after {} in {}", duration_text(seconds), counted(runs.size(), "run"));
  }
  return text + ".";
}

/// Gives the warnings for whoever analyses these files together.
std::vector<std::string> write_results(const std::vector<io::ResultFile>& files, Draft& draft) {
  RecordedJobs jobs;
  Correlators correlators;
  const std::array sections{polarisation_section(), vertex_section(jobs), eigenvalue_section(),
                            gauge_section(),        flow_section(),       solver_section()};
  const ProvenanceReader origins(files);
  ResultReader reader;
  for (std::size_t i = 0; i < files.size(); ++i) {
    Datasets results = reader.read(files[i]);
    const Provenance origin = origins.read(files[i], results);
    const ListedConfiguration configuration{
        files[i].configuration, origin.chain, origin.trajectory, {i, files.size()}};
    try {
      jobs.add(origin.jobs);
      jobs.apply_missing_signs(results);
      correlators.add(configuration.place, results);
      for (const auto& section : sections) section->add(configuration, results);
    } catch (const InputError& error) {
      throw InputError(files[i].path.string() + ": " + error.what());
    }
  }
  write_masses(correlators, jobs, draft);
  write_currents(correlators, draft);
  write_matrix_elements(correlators, jobs, draft);
  write_plain_correlators(correlators, draft);
  for (const auto& section : sections) section->write(draft);
  return reader.warnings();
}

}  // namespace

void write_report(const std::filesystem::path& directory) {
  const std::vector<io::ResultFile> files = finished_results(directory);
  const std::vector<Run> runs = read_runs(directory);
  if (files.empty() && !exists(directory / ".modqcd")) {
    throw InputError(
        fmt::format("no job has run in '{}'; name a job's output.directory", directory.string()));
  }

  Draft draft;
  const std::vector<std::string> warnings = write_results(files, draft);
  write_chains(directory, draft.page);
  write_runs(runs, draft.page);

  Page page;
  page.paragraph(summary(files, runs));
  for (const std::string& warning : warnings) {
    log::warning(warning);
    page.highlight("Warning:", warning + ".");
  }
  draft.findings.write(files.size(), page);
  page.continue_with(draft.page);

  const std::filesystem::path path = directory / "report.html";
  const std::string html = page.html("modqcd report: " + canonical(directory).filename().string());
  io::PendingFile file(path);
  file.append(std::as_bytes(std::span(html)));
  file.commit();
  log::info("wrote " + path.string());
}

}  // namespace modqcd::report

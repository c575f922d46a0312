#include "campaign/large_results.hpp"

#include <algorithm>
#include <set>

#include "io/result_directory.hpp"

namespace modqcd {
namespace {

/// An MPI message holds less than 2 GiB, and a report has a little beside these numbers.
constexpr double most_bytes_in_a_report = 2040.0 * (1 << 20);

}  // namespace

LargeResults::LargeResults(const Job& job, int configuration)
    : job_(job),
      configuration_(job.ensemble.configurations[configuration]),
      parts_(io::ResultDirectory(job.directory).result(configuration_.name)) {}

void LargeResults::set_aside(int step, StepResults& results) const {
  struct Candidate {
    std::size_t bytes;
    std::string path;
    Datasets* holder;
  };
  const TaskGraph::Entry& task = job_.tasks[job_.plan.steps[step].task];
  std::vector<Candidate> candidates;
  double left = 0;
  for (Datasets* holder : {&results.rows, &results.labels}) {
    for (const auto& [path, dataset] : *holder) {
      if (!path.starts_with(task.name + "/")) continue;
      candidates.push_back({io::bytes_as_part(dataset), path, holder});
      left += static_cast<double>(candidates.back().bytes);
    }
  }
  double allowed = most_bytes_in_a_report;
  if (task.declaration.has_large_results) {
    allowed = std::min(allowed, job_.large_result_bytes / task.declaration.steps);
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::bytes);
  for (const Candidate& candidate : candidates) {
    if (left <= allowed) break;
    replace_by_table(candidate.path, *candidate.holder);
    left -= static_cast<double>(candidate.bytes);
  }
}

void LargeResults::check(const StepResults& results,
                         std::filesystem::file_time_type trusted_until) const {
  for (const Datasets* holder : {&results.rows, &results.labels}) {
    for (const auto& [path, table] : *holder) {
      if (io::tabled_path(path)) parts_.check(table, trusted_until);
    }
  }
}

void LargeResults::make_uniform(std::vector<StoredStep>& steps) const {
  std::vector<Datasets*> holders;
  for (StoredStep& step : steps) {
    holders.insert(holders.end(), {&step.results.rows, &step.results.labels});
  }
  std::set<std::string> large;
  for (const Datasets* holder : holders) {
    for (const auto& entry : *holder) {
      if (const auto path = io::tabled_path(entry.first)) large.insert(*path);
    }
  }
  for (Datasets* holder : holders) {
    for (const std::string& path : large) {
      if (holder->contains(path)) replace_by_table(path, *holder);
    }
  }
}

void LargeResults::complete(Datasets& file) const {
  std::vector<std::string> needed;
  for (const auto& entry : file) {
    const auto path = io::tabled_path(entry.first);
    const auto task = path ? job_.tasks.find(path->substr(0, path->find('/'))) : std::nullopt;
    if (task && !job_.tasks[*task].declaration.has_large_results) needed.push_back(*path);
  }
  for (const std::string& path : needed) file[path] = parts_.read(file.at(io::table_path(path)));
  complete_results(job_.tasks, configuration_, file);
  for (const std::string& path : needed) file.erase(path);
}

void LargeResults::replace_by_table(const std::string& path, Datasets& datasets) const {
  datasets[io::table_path(path)] =
      parts_.write(path, datasets.at(path), io::ResultDirectory(job_.directory).scratch());
  datasets.erase(path);
}

}  // namespace modqcd

#include "campaign/step_inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "base/errors.hpp"
#include "io/chain_history.hpp"
#include "io/fingerprint.hpp"
#include "io/input_file.hpp"
#include "io/result_directory.hpp"

namespace modqcd {
namespace {

namespace fs = std::filesystem;

/// Empty unless these are the results of reading the links.
std::vector<double> link_averages_in(const StepResults& results) {
  std::vector<double> averages = values_of<double>(results.labels, "gauge/plaquette");
  for (const double trace : values_of<double>(results.labels, "gauge/link_trace")) {
    averages.push_back(trace);
  }
  return averages;
}

}  // namespace

bool StepInputs::Content::admits(const Content& other) const {
  if (!checksum.empty() && !other.checksum.empty()) return checksum == other.checksum;
  constexpr double rounding = 1e-12;
  return std::ranges::equal(link_averages, other.link_averages,
                            [](double a, double b) { return std::abs(a - b) < rounding; }) ||
         link_averages.empty() || other.link_averages.empty();
}

/// The line of checked.txt which says that the file with this stamp had this content. A damaged
/// line matches nothing, and so only costs a second reading.
std::string StepInputs::Content::line_for(const std::string& stamp) const {
  return io::fingerprint(
      stamp + " " + (checksum.empty() ? fmt::to_string(fmt::join(link_averages, " ")) : checksum));
}

StepInputs::StepInputs(const Job& job, const Fingerprints& fingerprints)
    : job_(job), fingerprints_(fingerprints), files_(job.ensemble.configurations.size()) {
  std::ifstream list(io::ResultDirectory(job.directory).checked_files());
  for (std::string line; std::getline(list, line);) passed_.insert(line);
}

void StepInputs::look_at_files(int configuration) {
  const std::lock_guard lock(mutex_);
  Files& files = files_[configuration];
  for (int step = 0; step < std::ssize(job_.plan.steps); ++step) {
    const fs::path file = file_of({configuration, step});
    if (!file.empty()) files.stamps[step] = io::file_stamp(file);
  }
  files.gauge_fingerprint = gauge_fingerprint(at(configuration), job_.ensemble.lattice);
}

void StepInputs::add_stored(int configuration, const StoredSteps& stored, const fs::path& holder) {
  const std::lock_guard lock(mutex_);
  check_gauge_file(configuration, stored, holder);
  check_identities(configuration, stored, holder);
  const auto add = [&](const std::string& fingerprint, const Content& content) {
    const auto step = fingerprints_.step_numbers.find(fingerprint);
    if (step != fingerprints_.step_numbers.end())
      add_content({configuration, step->second}, content);
  };
  for (const auto& [fingerprint, checksum] : stored.checksums)
    add(fingerprint, {checksum, {}, holder});
  for (const StoredStep& step : stored.steps) {
    const std::vector<double> averages = link_averages_in(step.results);
    if (!averages.empty()) add(step.fingerprint, {"", averages, holder});
  }
}

std::vector<int> StepInputs::steps_to_check(int configuration) const {
  const std::lock_guard lock(mutex_);
  const Files& files = files_[configuration];
  std::vector<int> steps;
  for (const auto& [step, stamp] : files.stamps) {
    // Results stay good after their input files have gone.
    if (stamp.empty() || !files.contents.contains(step)) continue;
    if (!passed_.contains(files.contents.at(step).line_for(stamp))) steps.push_back(step);
  }
  return steps;
}

void StepInputs::add_read(Item step, StepResults& results) {
  const auto& numbers = values_of<std::int64_t>(results.labels, checksum_of_file_read);
  if (numbers.empty()) return;
  const Content read{fmt::format("{:016x}", static_cast<std::uint64_t>(numbers.front())),
                     link_averages_in(results)};
  results.labels.erase(checksum_of_file_read);
  step.number = first_alike(step.number);

  const std::lock_guard lock(mutex_);
  Files& files = files_[step.configuration];
  const fs::path file = file_of(step);
  const std::string stamp = io::file_stamp(file);
  const std::string& earlier_stamp = files.stamps[step.number];
  if (stamp != earlier_stamp && file == at(step.configuration).gauge_file) {
    check_unchanged(step.configuration);
  }
  const Content expected = files.contents[step.number];
  add_content(step, read);

  // If the file was modified during this run, it is unknown which version was read.
  if (stamp.empty() || (stamp != earlier_stamp && !earlier_stamp.empty())) return;
  std::ofstream list(io::ResultDirectory(job_.directory).checked_files(), std::ios::app);
  for (const Content* content : {&read, &expected}) {
    if (content == &expected && expected.holder.empty()) continue;
    const std::string line = content->line_for(stamp);
    if (passed_.insert(line).second) list << line << '\n';
  }
}

void StepInputs::describe(int configuration, const std::vector<int>& steps,
                          StoredSteps& stored) const {
  const std::lock_guard lock(mutex_);
  const Files& files = files_[configuration];
  const std::set<int> all = with_makers(job_.plan, steps);
  stored.gauge_fingerprint = files.gauge_fingerprint;
  stored.identities = identities_on(at(configuration), job_, fingerprints_, all);
  for (const int step : all) {
    const auto content = files.contents.find(first_alike(step));
    if (content == files.contents.end() || content->second.checksum.empty()) continue;
    stored.checksums[fingerprints_.steps[step]] = content->second.checksum;
  }
}

const Configuration& StepInputs::at(int configuration) const {
  return job_.ensemble.configurations[configuration];
}

/// A plan may hold one step several times, if its task has no role. The first stands for all.
int StepInputs::first_alike(int step) const {
  return fingerprints_.step_numbers.at(fingerprints_.steps[step]);
}

fs::path StepInputs::file_of(Item step) const {
  const Plan::Step& planned = job_.plan.steps[step.number];
  return job_.tasks[planned.task].task->file_read(at(step.configuration), planned.index);
}

/// Compares the gauge file's size and ends with those that `holder` has stored. This notices most
/// replacements at once, without reading the links.
void StepInputs::check_gauge_file(int configuration, const StoredSteps& stored,
                                  const fs::path& holder) {
  std::string& known = files_[configuration].gauge_fingerprint;
  if (known.empty()) known = stored.gauge_fingerprint;
  if (known == stored.gauge_fingerprint || stored.gauge_fingerprint.empty()) return;
  const fs::path folder =
      io::ResultDirectory(job_.directory).result(at(configuration).name).parent_path();
  if (!job_.generation && io::is_there(io::ChainHistory::path_in(folder))) {
    throw InputError(fmt::format(
        "'{}' holds an [hmc] job's ensemble and its results. Nothing was changed; add the "
        "measurements to that job, or give this one an output.directory of its own",
        folder.string()));
  }
  refuse_to_mix(holder, "holds results on another gauge field of the same name");
}

void StepInputs::check_identities(int configuration, const StoredSteps& stored,
                                  const fs::path& holder) const {
  for (const auto& [fingerprint, old] : stored.identities) {
    const auto step = fingerprints_.step_numbers.find(fingerprint);
    if (step == fingerprints_.step_numbers.end()) continue;
    const Plan::Step& planned = job_.plan.steps[step->second];
    const TaskGraph::Entry& task = job_.tasks[planned.task];
    const std::string now = task.task->identity_on(at(configuration), planned.index);
    if (now == old) continue;
    refuse_to_mix(
        holder,
        fmt::format("holds results for which '{}' had {}, and this job gives it {}{}", task.name,
                    old, now, job_.tables ? differences(stored.keys, job_.tables->keys) : ""),
        "give what has changed a new name, ");
  }
}

void StepInputs::check_unchanged(int configuration) {
  std::string& known = files_[configuration].gauge_fingerprint;
  const std::string now = gauge_fingerprint(at(configuration), job_.ensemble.lattice);
  if (known.empty()) known = now;
  if (now.empty() || now == known) return;
  throw InputError(fmt::format(
      "{} was replaced after the job had started. Nothing was measured on it; see that it is the "
      "right file, and run the job again",
      at(configuration).gauge_file.string()));
}

void StepInputs::add_content(Item step, const Content& content) {
  Content& known = files_[step.configuration].contents[step.number];
  if (known.holder.empty()) known.holder = content.holder;
  if (!known.admits(content)) {
    const fs::path file = file_of(step);
    if (known.holder.empty()) throw InputError(file.string() + " changed while the job read it");
    const bool is_gauge = file == at(step.configuration).gauge_file;
    refuse_to_mix(
        known.holder,
        fmt::format("holds results {} than {} has now",
                    is_gauge ? "on another gauge field" : "from other data", file.string()),
        "restore the file that was read, ");
  }
  if (known.checksum.empty()) known.checksum = content.checksum;
  if (known.link_averages.empty()) known.link_averages = content.link_averages;
}

std::string gauge_fingerprint(const Configuration& configuration, const Coordinate& lattice) {
  if (configuration.trajectory > 0) return io::fingerprint(configuration.name);
  return io::gauge_file_fingerprint(configuration.gauge_file, lattice);
}

std::map<std::string, std::string> identities_on(const Configuration& configuration, const Job& job,
                                                 const Fingerprints& fingerprints,
                                                 const std::set<int>& steps) {
  std::map<std::string, std::string> identities;
  for (const int step : steps) {
    const Plan::Step& planned = job.plan.steps[step];
    std::string identity = job.tasks[planned.task].task->identity_on(configuration, planned.index);
    if (!identity.empty()) identities[fingerprints.steps[step]] = std::move(identity);
  }
  return identities;
}

void refuse_to_mix(const fs::path& holder, const std::string& problem, const std::string& remedy) {
  std::error_code has_gone;
  throw InputError(fmt::format(
      "{} {}. Nothing was changed; {}use another output.directory, or delete that {}",
      holder.string(), problem, remedy, is_directory(holder, has_gone) ? "folder" : "file"));
}

}  // namespace modqcd

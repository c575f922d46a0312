#include "campaign/result_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/dataset.hpp"
#include "base/errors.hpp"
#include "base/log.hpp"
#include "campaign/large_results.hpp"
#include "io/damage.hpp"
#include "io/input_file.hpp"
#include "io/result_file.hpp"

namespace modqcd {
namespace {

namespace fs = std::filesystem;

const std::string piece_extension = ".h5";

std::vector<int> numbers_of(const FinishedSteps& steps) {
  std::vector<int> numbers;
  for (const auto& entry : steps) numbers.push_back(entry.first);
  return numbers;
}

/// The last axis of a correlator, if the file has any.
std::optional<int> time_extent_in(const Datasets& file) {
  for (const auto& [path, dataset] : file) {
    if (dataset.attributes.contains("time_origin") && !dataset.shape.empty()) {
      return static_cast<int>(dataset.shape.back());
    }
  }
  return {};
}

void check_lattice(const Coordinate& stored, const Coordinate& wanted, const fs::path& holder) {
  if (stored == wanted) return;
  refuse_to_mix(holder, fmt::format("holds results on a {} lattice, and this job's lattice is {}",
                                    to_string(stored), to_string(wanted)));
}

/// True too of "pion/exact" if the job has "pion", with or without averaging: both fill /pion.
bool is_part_of_measurement(const std::string& stored_task, const TaskGraph& tasks) {
  if (const auto task = tasks.find(stored_task)) return tasks[*task].declaration.is_measurement;
  const auto whole = tasks.find(stored_task.substr(0, stored_task.rfind('/')));
  return whole && tasks[*whole].declaration.is_measurement &&
         !tasks[*whole].declaration.shares_outputs;
}

/// Keeps what an earlier job derived for measurements that this one does not have, and the texts of
/// the jobs that made them.
void carry_over(const Datasets& old_file, const TaskGraph& tasks, Datasets& file) {
  bool has_other_measurements = false;
  for (const auto& entry : old_file) {
    const std::string name = entry.first.substr(0, entry.first.find('/'));
    if (name == "job" || name == "solves" || tasks.find(name)) continue;
    file.insert(entry);
    has_other_measurements = true;
  }
  if (has_other_measurements) keep_jobs(old_file, file);
}

}  // namespace

ResultStore::ResultStore(const Job& job)
    : job_(job),
      directory_(job.directory),
      fingerprints_(job),
      inputs_(job, fingerprints_),
      version_1_(job) {
  for (const Plan::Step& step : job.plan.steps) planned_tasks_.insert(job.tasks[step.task].name);
}

ChainStore& ResultStore::chains() {
  return chains_ ? *chains_ : chains_.emplace(job_);
}

WorkLeft ResultStore::survey(int configuration) {
  // Open the chains first, since they explain a changed chain better than its results would.
  const ChainStore* generated = job_.generation ? &chains() : nullptr;
  inputs_.look_at_files(configuration);
  // Pieces first: a running job removes them only after it has published their result file.
  std::vector<StoredSteps> files = read_pieces(configuration, /*is_survey=*/true);
  const fs::path result = directory_.result(at(configuration).name);
  std::set<std::string> lost;
  for (const StoredSteps& piece : files) {
    lost.merge(lost_steps(piece, configuration, fs::file_time_type::min()));
  }
  bool is_current = false;
  if (io::is_there(result)) {
    const Datasets file = io::read_result_file(result);
    files.push_back(take_apart(file, result, &at(configuration)));
    check(files.back(), configuration, result);
    tails_.add(file, result);
    lost.merge(lost_steps(files.back(), configuration, fs::last_write_time(result)));
    is_current = files.back().plan_fingerprint == fingerprints_.plan;
  }
  std::vector<bool> is_stored(fingerprints_.steps.size());
  for (const StoredSteps& stored : files) {
    for (const StoredStep& step : stored.steps) {
      const auto found = fingerprints_.step_numbers.find(step.fingerprint);
      if (found == fingerprints_.step_numbers.end()) continue;
      is_stored[found->second] = !lost.contains(step.fingerprint);
    }
  }

  WorkLeft left{steps_needed(configuration, is_stored)};
  left.is_published =
      is_current && std::find(left.steps.begin(), left.steps.end(), true) == left.steps.end();
  const std::vector<int> to_check = inputs_.steps_to_check(configuration);
  left.files_to_check = static_cast<int>(to_check.size());
  for (const int step : with_makers(job_.plan, to_check)) left.steps[step] = true;
  for (std::size_t step = 0; generated != nullptr && step < left.steps.size(); ++step) {
    if (job_.plan.steps[step].role != Role::hmc) continue;
    left.steps[step] =
        generated->must_generate(at(configuration), std::ranges::count(is_stored, true) > 0);
  }
  return left;
}

void ResultStore::warn_of_tails() const {
  if (const auto warning = tails_.warning()) log::warning(*warning);
}

void ResultStore::check_before_run(const std::vector<WorkLeft>& work) {
  std::set<std::string> own;
  for (const Configuration& configuration : job_.ensemble.configurations)
    own.insert(configuration.name);
  for (const io::ResultFile& file : directory_.possible_results()) {
    try {
      if (!own.contains(file.configuration)) check_other(file);
    } catch (const io::DamagedFile& damage) {
      log::warning(damage.what());
    }
  }
  std::set<int> tasks_left;
  for (const WorkLeft& left : work) {
    for (std::size_t step = 0; step < left.steps.size(); ++step) {
      if (left.steps[step]) tasks_left.insert(job_.plan.steps[step].task);
    }
  }
  for (const int task : tasks_left) job_.tasks[task].task->check_writable();
  warn_of_tails();
}

void ResultStore::save(int configuration, FinishedSteps steps) {
  // Each piece has the records of all that its steps build on, so that it can do without the
  // others.
  FinishedSteps& makers = saved_makers_[configuration];
  for (const int step : with_makers(job_.plan, numbers_of(steps))) {
    if (job_.plan.steps[step].outputs.empty()) continue;
    if (steps.contains(step)) {
      makers[step] = steps[step];
    } else if (makers.contains(step)) {
      steps[step] = makers[step];
    }
  }
  fs::path& piece = latest_pieces_[configuration];
  if (piece.empty()) {
    piece = io::next_numbered_file(directory_.pieces(at(configuration).name), piece_extension);
  } else {
    piece.replace_filename(std::to_string(std::stol(piece.stem()) + 1) + piece_extension);
  }
  io::write_result_file(piece, in_file_order(configuration, std::move(steps)).join(),
                        directory_.scratch());
}

void ResultStore::publish(int configuration, FinishedSteps last_steps) {
  // Where a step was done twice, the newer results count.
  FinishedSteps steps = std::move(last_steps);
  steps.merge(saved_makers_[configuration]);
  for (StoredSteps& piece : read_pieces(configuration, /*is_survey=*/false))
    take_planned(piece, steps);
  const fs::path path = directory_.result(at(configuration).name);
  Datasets old_file;
  StoredSteps old;
  if (io::is_there(path)) {
    old_file = io::read_result_file(path);
    old = take_apart(old_file, path, &at(configuration));
    check(old, configuration, path);
    take_planned(old, steps);
  }
  for (int step = 0; step < std::ssize(fingerprints_.steps); ++step) {
    if (job_.tasks[job_.plan.steps[step].task].declaration.is_measurement &&
        !steps.contains(step)) {
      throw Error(fmt::format(
          "unfinished results of {} were removed or damaged while the job ran; run it again",
          path.string()));
    }
  }

  StoredSteps all = in_file_order(configuration, std::move(steps));
  std::move(old.steps.begin(), old.steps.end(), std::back_inserter(all.steps));
  all.physics.merge(old.physics);
  all.keys.merge(old.keys);
  all.identities.merge(old.identities);
  all.checksums.merge(old.checksums);
  const LargeResults large(job_, configuration);
  large.make_uniform(all.steps);
  Datasets file = all.join();
  large.complete(file);
  carry_over(old_file, job_.tasks, file);
  describe_job(job_, file);
  std::error_code reported_by_the_write;
  fs::create_directories(path.parent_path(), reported_by_the_write);
  if (!old_file.empty() && !io::is_sealed(path)) keep_earlier_form(configuration);
  io::write_result_file(path, file, directory_.scratch());
  remove_pieces(configuration);
  large.remove_unlisted(file);
}

void ResultStore::remove_pieces(int configuration) {
  saved_makers_.erase(configuration);
  std::error_code harmless;
  fs::remove_all(directory_.pieces(at(configuration).name), harmless);
}

const Configuration& ResultStore::at(int configuration) const {
  return job_.ensemble.configurations[configuration];
}

/// In the terms of the latest version. `configuration` is null if the file is not of this job's.
StoredSteps ResultStore::take_apart(const Datasets& file, const fs::path& path,
                                    const Configuration* configuration) {
  StoredSteps stored = StoredSteps::split(file, path);
  if (!stored.lattice) version_1_.upgrade(file, configuration, stored);
  former_physics_.insert(stored.former_physics.begin(), stored.former_physics.end());
  return stored;
}

/// The newest first. A damaged piece is skipped here, and is deleted later with the other pieces.
std::vector<StoredSteps> ResultStore::read_pieces(int configuration, bool is_survey) {
  const fs::path folder = directory_.pieces(at(configuration).name);
  std::vector<StoredSteps> pieces;
  for (const fs::path& path : io::numbered_files(folder, piece_extension)) {
    try {
      const Datasets file = io::read_result_file(path);
      pieces.push_back(take_apart(file, path, &at(configuration)));
      check(pieces.back(), configuration, folder);
      if (is_survey) tails_.add(file, folder);
    } catch (const io::DamagedFile& damage) {
      if (!is_survey || !io::is_there(path)) continue;
      log::warning(
          fmt::format("{}: {}; a run computes its steps again", path.string(), damage.problem()));
    } catch (const InputError&) {
      if (io::is_there(path)) throw;
    }
  }
  std::ranges::reverse(pieces);
  return pieces;
}

void ResultStore::check(const StoredSteps& stored, int configuration, const fs::path& holder) {
  check_lattice(stored.lattice.value_or(job_.ensemble.lattice), job_.ensemble.lattice, holder);
  inputs_.add_stored(configuration, stored, holder);
  const StoredStep* changed = nullptr;
  for (const StoredStep& step : stored.steps) {
    if (fingerprints_.step_numbers.contains(step.fingerprint)) continue;
    // Users know their measurements by name, but not the tasks behind them.
    if (is_part_of_measurement(step.task, job_.tasks)) {
      changed = &step;
      break;
    }
    if (changed == nullptr && planned_tasks_.contains(step.task)) changed = &step;
  }
  if (changed != nullptr) {
    refuse_to_mix(holder,
                  fmt::format("holds '{}' with other parameters, quarks, tolerances or source "
                              "positions than this job gives it{}",
                              changed->task, changed_keys(stored, changed->task)),
                  "give what has changed a new name, ");
  }
}

std::set<std::string> ResultStore::lost_steps(const StoredSteps& stored, int configuration,
                                              fs::file_time_type trusted_until) const {
  const LargeResults large(job_, configuration);
  std::set<std::string> lost;
  for (const StoredStep& step : stored.steps) {
    try {
      if (fingerprints_.step_numbers.contains(step.fingerprint)) {
        large.check(step.results, trusted_until);
      }
    } catch (const io::DamagedFile& damage) {
      log::warning(damage.what());
      lost.insert(step.fingerprint);
    }
  }
  return lost;
}

void ResultStore::check_other(const io::ResultFile& other) {
  if (io::content_of(other.path) != io::Hdf5Content::results) return;
  const Datasets file = io::read_result_file(other.path);
  if (!StoredSteps::are_in(file)) return;
  StoredSteps stored = take_apart(file, other.path, nullptr);
  const Coordinate& lattice = job_.ensemble.lattice;
  if (!stored.lattice) {
    stored.lattice = version_1_.lattice_of(file, other.configuration, stored.gauge_fingerprint);
  }
  if (stored.lattice) {
    check_lattice(*stored.lattice, lattice, other.path);
  } else if (const auto times = time_extent_in(file); times && times != lattice[time_direction]) {
    refuse_to_mix(
        other.path,
        fmt::format("holds results on a lattice with {} time slices, and this job's is {}", *times,
                    to_string(lattice)));
  }
  for (const auto& [name, physics] : stored.physics) {
    const auto planned = fingerprints_.physics.find(name);
    if (planned == fingerprints_.physics.end()) continue;
    if (planned->second == physics && !drops_momenta(stored, name)) continue;
    throw InputError(fmt::format(
        "{} holds '{}' with other parameters, quarks, tolerances or sources than this job gives "
        "it{}, and one directory holds one ensemble. Nothing was changed; give what has changed a "
        "new name, or use another output.directory",
        other.path.string(), name, changed_keys(stored, name)));
  }
}

/// Some lists of momenta may grow like source positions, but they must not be exchanged like them:
/// a mean over configurations would mix different quantities.
bool ResultStore::drops_momenta(const StoredSteps& stored, const std::string& task) const {
  if (!job_.tables || !differ_in_momenta(stored.keys, job_.tables->keys, task)) return false;
  return std::ranges::any_of(stored.steps, [&](const StoredStep& step) {
    return step.task == task && !fingerprints_.step_numbers.contains(step.fingerprint);
  });
}

/// A task that is no measurement has no keys of its own, so those of all are compared.
std::string ResultStore::changed_keys(const StoredSteps& stored, const std::string& task) const {
  if (!job_.tables) return {};
  return differences(stored.keys, job_.tables->keys,
                     stored.keys.contains(measurement_of(task)) ? task : "");
}

/// Copies a result file before it is rewritten, which may lose some of what a user has added.
void ResultStore::keep_earlier_form(int configuration) const {
  const fs::path path = directory_.result(at(configuration).name);
  const fs::path copy = io::next_numbered_file(directory_.edited(at(configuration).name), ".h5");
  if (std::error_code error; !copy_file(path, copy, error)) {
    throw Error(fmt::format("cannot write {}: {}", copy.string(), error.message()));
  }
  log::note(
      fmt::format("{} lacks modqcd's checksum and may hold data that you have added, so a copy of "
                  "the old file is kept as {}",
                  path.string(), copy.string()));
}

/// Moves the steps that this job has out of `stored`, into the places of `steps` that are empty.
/// The record of an unchecked solve also takes the place of a newer one if results that rest on it
/// stay, since the file would otherwise claim an accuracy that they do not have.
void ResultStore::take_planned(StoredSteps& stored, FinishedSteps& steps) const {
  std::vector<StoredStep> others;
  std::vector<int> taken;
  FinishedSteps unchecked;
  for (StoredStep& step : stored.steps) {
    const auto found = fingerprints_.step_numbers.find(step.fingerprint);
    if (found == fingerprints_.step_numbers.end()) {
      others.push_back(std::move(step));
      continue;
    }
    const Plan::Step& planned = job_.plan.steps[found->second];
    job_.tasks[planned.task].task->renumber(planned.index, step.results);
    if (!steps.contains(found->second)) {
      steps[found->second] = std::move(step.results);
      taken.push_back(found->second);
    } else if (has_unchecked_solves(step.results.rows)) {
      unchecked[found->second] = std::move(step.results);
    }
  }
  const std::set<int> rested_on = with_makers(job_.plan, taken);
  for (auto& [step, results] : unchecked) {
    // Stored steps that this job no longer has (`others`) may rest on any of these solves.
    if (rested_on.contains(step) || !others.empty()) steps[step] = std::move(results);
  }
  stored.steps = std::move(others);
}

StoredSteps ResultStore::in_file_order(int configuration, FinishedSteps steps) const {
  std::map<std::pair<int, int>, int> order;
  for (const auto& entry : steps) {
    const Plan::Step& planned = job_.plan.steps[entry.first];
    order.emplace(std::pair(planned.task, planned.index), entry.first);
  }
  StoredSteps stored{.plan_fingerprint = fingerprints_.plan,
                     .physics = fingerprints_.physics,
                     .lattice = job_.ensemble.lattice,
                     .former_physics = former_physics_};
  inputs_.describe(configuration, numbers_of(steps), stored);
  for (const auto& [place, step] : order) {
    const std::string& task = job_.tasks[place.first].name;
    stored.steps.push_back({task, fingerprints_.steps[step], std::move(steps[step])});
    if (!job_.tables) continue;
    const MeasurementKeys& keys = job_.tables->keys;
    if (const auto own = keys.find(measurement_of(task)); own != keys.end())
      stored.keys.insert(*own);
  }
  return stored;
}

/// The measurements that are not stored or must be repeated, and all that they read.
std::vector<bool> ResultStore::steps_needed(int configuration,
                                            const std::vector<bool>& is_stored) const {
  const Plan& plan = job_.plan;
  std::vector<bool> needed(plan.steps.size());
  const auto add_measurements = [&](bool is_unfinished) {
    for (std::size_t step = 0; step < plan.steps.size(); ++step) {
      const TaskGraph::Entry& entry = job_.tasks[plan.steps[step].task];
      if (needed[step] || !entry.declaration.is_measurement) continue;
      needed[step] =
          !is_stored[step] || !entry.declaration.is_resumable ||
          entry.task->must_repeat(at(configuration), plan.steps[step].index, is_unfinished);
    }
  };
  add_measurements(false);
  if (std::find(needed.begin(), needed.end(), true) != needed.end()) add_measurements(true);
  for (std::size_t step = plan.steps.size(); step-- > 0;) {
    if (!needed[step]) continue;
    for (const int input : plan.steps[step].inputs) needed[plan.objects[input].producer] = true;
  }
  return needed;
}

}  // namespace modqcd

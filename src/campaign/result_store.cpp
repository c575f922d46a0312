#include "campaign/result_store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/dataset.hpp"
#include "base/errors.hpp"
#include "campaign/fingerprints.hpp"
#include "io/input_file.hpp"
#include "io/result_file.hpp"

namespace modqcd {
namespace {

namespace fs = std::filesystem;

const std::string piece_extension = ".h5";

/// Nothing for a file that is no result, such as a collection or a stored field.
std::map<std::string, std::string> physics_in(const fs::path& path) {
  try {
    return StoredSteps::read_list(path).physics_fingerprints;
  } catch (const InputError&) {
    return {};
  }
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
  if (!has_other_measurements) return;
  std::vector<std::string> texts = values_of<std::string>(old_file, "job/earlier_texts");
  for (std::string text : values_of<std::string>(old_file, "job/text")) {
    for (const std::string& setting : values_of<std::string>(old_file, "job/overrides"))
      text += "\n# --set " + setting;
    texts.push_back(text);
  }
  file["job/earlier_texts"] = {{texts.size()}, texts};
}

}  // namespace

ResultStore::ResultStore(const Job& job)
    : job_(job),
      directory_(job.directory),
      fingerprints_(step_fingerprints(job.tasks, job.plan)),
      plan_fingerprint_(plan_fingerprint(job.tasks, fingerprints_)),
      physics_fingerprints_(physics_fingerprints(job.tasks, job.plan)),
      gauge_fingerprints_(job.ensemble.configurations.size()) {
  for (int step = 0; step < std::ssize(fingerprints_); ++step) {
    steps_.emplace(fingerprints_[step], step);
    planned_tasks_.insert(job.tasks[job.plan.steps[step].task].name);
  }
}

ChainStore& ResultStore::chains() {
  return chains_ ? *chains_ : chains_.emplace(job_);
}

WorkLeft ResultStore::survey(int configuration) {
  // A changed chain gets a better message there than from its results.
  const ChainStore* generated = job_.generation ? &chains() : nullptr;
  gauge_fingerprint_of(configuration);
  std::vector<bool> is_stored(fingerprints_.size());
  const auto look_at = [&](const fs::path& path) {
    const StoredSteps stored = StoredSteps::read_list(path);
    check(stored, configuration, path);
    for (const StoredStep& step : stored.steps) {
      if (const auto found = steps_.find(step.fingerprint); found != steps_.end())
        is_stored[found->second] = true;
    }
    return stored.plan_fingerprint;
  };
  // Pieces first: a running job removes them only after it has published their result file.
  for (const fs::path& piece :
       io::numbered_files(directory_.pieces(at(configuration).name), piece_extension)) {
    try {
      look_at(piece);
    } catch (const InputError&) {
      if (io::is_there(piece)) throw;
    }
  }
  const fs::path result = directory_.result(at(configuration).name);
  const bool is_current = io::is_there(result) && look_at(result) == plan_fingerprint_;

  WorkLeft left{steps_needed(configuration, is_stored)};
  left.is_published =
      is_current && std::find(left.steps.begin(), left.steps.end(), true) == left.steps.end();
  for (std::size_t step = 0; generated != nullptr && step < left.steps.size(); ++step) {
    if (job_.plan.steps[step].role != Role::hmc) continue;
    left.steps[step] =
        generated->must_generate(at(configuration), std::ranges::count(is_stored, true) > 0);
  }
  return left;
}

void ResultStore::check_other_configurations() const {
  std::set<std::string> own;
  for (const Configuration& configuration : job_.ensemble.configurations)
    own.insert(configuration.name);
  for (const io::ResultFile& file : directory_.possible_results()) {
    if (own.contains(file.configuration)) continue;
    for (const auto& [name, stored] : physics_in(file.path)) {
      const auto planned = physics_fingerprints_.find(name);
      if (planned == physics_fingerprints_.end() || planned->second == stored) continue;
      throw InputError(fmt::format(
          "{} holds '{}' with other parameters, quarks, tolerances or sources than this job gives "
          "it, and one directory holds one ensemble. Nothing was changed; give what has changed a "
          "new name, or use another output.directory",
          file.path.string(), name));
    }
  }
}

void ResultStore::save(int configuration, FinishedSteps steps) {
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
  const auto pieces =
      io::numbered_files(directory_.pieces(at(configuration).name), piece_extension);
  for (auto piece = pieces.rbegin(); piece != pieces.rend(); ++piece) {
    StoredSteps stored = StoredSteps::split(io::read_result_file(*piece), *piece);
    check(stored, configuration, *piece);
    take_planned(stored, steps);
  }
  const fs::path path = directory_.result(at(configuration).name);
  Datasets old_file;
  StoredSteps old;
  if (io::is_there(path)) {
    old_file = io::read_result_file(path);
    old = StoredSteps::split(old_file, path);
    check(old, configuration, path);
    take_planned(old, steps);
  }
  for (int step = 0; step < std::ssize(fingerprints_); ++step) {
    if (job_.tasks[job_.plan.steps[step].task].declaration.is_measurement &&
        !steps.contains(step)) {
      throw Error(
          fmt::format("pieces of {} were removed while the job ran; run it again", path.string()));
    }
  }

  StoredSteps all = in_file_order(configuration, std::move(steps));
  std::move(old.steps.begin(), old.steps.end(), std::back_inserter(all.steps));
  all.physics_fingerprints.merge(old.physics_fingerprints);
  Datasets file = all.join();
  complete_results(job_.tasks, at(configuration), file);
  carry_over(old_file, job_.tasks, file);
  describe_job(job_, file);
  std::error_code reported_by_the_write;
  fs::create_directories(path.parent_path(), reported_by_the_write);
  io::write_result_file(path, file, directory_.scratch());
  remove_pieces(configuration);
}

void ResultStore::remove_pieces(int configuration) const {
  std::error_code harmless;
  fs::remove_all(directory_.pieces(at(configuration).name), harmless);
}

const Configuration& ResultStore::at(int configuration) const {
  return job_.ensemble.configurations[configuration];
}

const std::string& ResultStore::gauge_fingerprint_of(int configuration) {
  std::string& known = gauge_fingerprints_[configuration];
  if (known.empty()) known = gauge_fingerprint(at(configuration), job_.ensemble.lattice);
  return known;
}

void ResultStore::check(const StoredSteps& stored, int configuration, const fs::path& path) {
  const auto refuse = [&](const std::string& problem, const std::string& remedy) {
    const bool is_result = path == directory_.result(at(configuration).name);
    throw InputError(
        fmt::format("{} {}. Nothing was changed; {}use another output.directory, or delete that {}",
                    (is_result ? path : path.parent_path()).string(), problem, remedy,
                    is_result ? "file" : "folder"));
  };
  // Results stay good after their gauge file has gone.
  if (gauge_fingerprint_of(configuration).empty())
    gauge_fingerprints_[configuration] = stored.gauge_fingerprint;
  if (stored.gauge_fingerprint != gauge_fingerprint_of(configuration)) {
    const fs::path folder = directory_.result(at(configuration).name).parent_path();
    if (!job_.generation && io::is_there(io::ChainHistory::path_in(folder))) {
      throw InputError(fmt::format(
          "'{}' holds an [hmc] job's ensemble and its results. Nothing was changed; add the "
          "measurements to that job, or give this one an output.directory of its own",
          folder.string()));
    }
    refuse("holds results on another gauge field of the same name", "");
  }
  const StoredStep* changed = nullptr;
  for (const StoredStep& step : stored.steps) {
    if (steps_.contains(step.fingerprint)) continue;
    // Users know their measurements by name, but not the tasks behind them.
    if (is_part_of_measurement(step.task, job_.tasks)) {
      changed = &step;
      break;
    }
    if (changed == nullptr && planned_tasks_.contains(step.task)) changed = &step;
  }
  if (changed != nullptr) {
    refuse(fmt::format("holds '{}' with other parameters, quarks, tolerances or source positions "
                       "than this job gives it",
                       changed->task),
           "give what has changed a new name, ");
  }
}

/// Moves the steps that this job has out of `stored`, into the places of `steps` that are empty.
void ResultStore::take_planned(StoredSteps& stored, FinishedSteps& steps) const {
  std::vector<StoredStep> others;
  for (StoredStep& step : stored.steps) {
    const auto found = steps_.find(step.fingerprint);
    if (found == steps_.end()) {
      others.push_back(std::move(step));
      continue;
    }
    const Plan::Step& planned = job_.plan.steps[found->second];
    job_.tasks[planned.task].task->renumber(planned.index, step.results);
    steps.try_emplace(found->second, std::move(step.results));
  }
  stored.steps = std::move(others);
}

StoredSteps ResultStore::in_file_order(int configuration, FinishedSteps steps) {
  std::map<std::pair<int, int>, int> order;
  for (const auto& entry : steps) {
    const Plan::Step& planned = job_.plan.steps[entry.first];
    order.emplace(std::pair(planned.task, planned.index), entry.first);
  }
  StoredSteps stored{gauge_fingerprint_of(configuration), plan_fingerprint_, physics_fingerprints_};
  for (const auto& [place, step] : order) {
    stored.steps.push_back(
        {job_.tasks[place.first].name, fingerprints_[step], std::move(steps[step])});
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

#include "campaign/version_1.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "campaign/fingerprints.hpp"
#include "campaign/step_inputs.hpp"

namespace modqcd {

/// From the fingerprints of one job as written to those of the same job resolved.
struct Version1Files::Translation {
  Translation(const Job& as_written, Job resolved) : job(std::move(resolved)), now(job) {
    const Fingerprints old(as_written);
    old_plan = old.plan;
    old_physics = old.physics_in_version_1;
    const auto name_of = [](const Job& of, int step) {
      return std::pair(of.tasks[of.plan.steps[step].task].name, of.plan.steps[step].index);
    };
    std::map<std::pair<std::string, int>, int> by_name;
    for (int step = 0; step < std::ssize(now.steps); ++step) by_name[name_of(job, step)] = step;
    for (const auto& [fingerprint, step] : old.step_numbers) {
      const auto same = by_name.find(name_of(as_written, step));
      if (same != by_name.end()) steps[fingerprint] = same->second;
    }
  }

  /// Gives a stored measurement the physics and the keys that it has in this job.
  void describe(const std::string& task, StoredSteps& stored) const {
    if (!now.physics.contains(task)) return;
    stored.physics.emplace(task, now.physics.at(task));
    const std::string name = measurement_of(task);
    if (job.tables->keys.contains(name)) stored.keys.try_emplace(name, job.tables->keys.at(name));
  }

  Job job;
  Fingerprints now;
  std::string old_plan;
  std::map<std::string, std::string> old_physics;
  std::map<std::string, int> steps;  ///< of `job`, by their old fingerprints
};

Version1Files::Version1Files(const Job& job) : job_(job) {}

Version1Files::~Version1Files() = default;

void Version1Files::upgrade(const Datasets& file, const Configuration* configuration,
                            StoredSteps& stored) {
  const auto old_physics = std::exchange(stored.physics, {});
  std::vector<bool> is_translated(stored.steps.size());
  for (const Translation* translation : candidates(file)) {
    if (stored.plan_fingerprint == translation->old_plan) {
      stored.plan_fingerprint = translation->now.plan;
    }
    std::vector<int> steps;
    for (std::size_t i = 0; i < stored.steps.size(); ++i) {
      const auto found = translation->steps.find(stored.steps[i].fingerprint);
      if (is_translated[i] || found == translation->steps.end()) continue;
      is_translated[i] = true;
      steps.push_back(found->second);
      stored.steps[i].fingerprint = translation->now.steps[found->second];
      translation->describe(stored.steps[i].task, stored);
    }
    for (const auto& [task, physics] : translation->old_physics) {
      if (old_physics.contains(task) && old_physics.at(task) == physics) {
        translation->describe(task, stored);
      }
    }
    if (configuration == nullptr) continue;
    stored.identities.merge(identities_on(*configuration, translation->job, translation->now,
                                          with_makers(translation->job.plan, steps)));
  }
  for (const auto& [task, physics] : old_physics) {
    const std::string& today = stored.physics.emplace(task, physics).first->second;
    if (today != physics) stored.former_physics[physics] = today;
  }
}

std::optional<Coordinate> Version1Files::lattice_of(const Datasets& file,
                                                    const std::string& configuration,
                                                    const std::string& fingerprint) {
  const std::vector<JobText> jobs = jobs_in(file);
  if (jobs.empty() || !job_.tables) return {};
  const auto [entry, is_new] = ensembles_.try_emplace(jobs.front());
  Ensemble& ensemble = entry->second;
  try {
    if (is_new) ensemble = job_.tables->ensemble(jobs.front());
  } catch (const InputError&) {
    return {};
  }
  const auto found =
      std::ranges::find(ensemble.configurations, configuration, &Configuration::name);
  if (found == ensemble.configurations.end()) return {};
  if (gauge_fingerprint(*found, ensemble.lattice) != fingerprint) return {};
  return ensemble.lattice;
}

const Version1Files::Translation* Version1Files::translation_of(const JobText& text) {
  const auto [entry, is_new] = translations_.try_emplace(text);
  try {
    if (is_new && job_.tables) {
      entry->second =
          std::make_unique<Translation>(job_.tables->plan(text, JobTables::Spelling::as_written),
                                        job_.tables->plan(text, JobTables::Spelling::resolved));
    }
  } catch (const InputError&) {
    return nullptr;
  }
  return entry->second.get();
}

/// The likeliest first.
std::vector<const Version1Files::Translation*> Version1Files::candidates(const Datasets& file) {
  std::vector<const Translation*> found;
  const std::vector<JobText> own = jobs_in(file);
  for (const JobText& text : own) found.push_back(translation_of(text));
  found.push_back(translation_of({job_.text, job_.overrides}));
  if (own.empty()) {
    for (const auto& entry : translations_) found.push_back(entry.second.get());
  }
  std::erase(found, nullptr);
  return found;
}

}  // namespace modqcd

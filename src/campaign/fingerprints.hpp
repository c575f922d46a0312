#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "schedule/job.hpp"

namespace modqcd {

/// A fingerprint is a short hash that changes whenever the thing that it describes changes. They
/// are stored with results, so a later release must compute the same ones.
struct Fingerprints {
  explicit Fingerprints(const Job& job);

  /// For each step, a hash of its task's name and table, Task::identity and its inputs' hashes.
  std::vector<std::string> steps;
  /// For each fingerprint, the first step that has it.
  std::unordered_map<std::string, int> step_numbers;
  /// A hash of all that decides a result file's content and order, except for the input files.
  std::string plan;
  /// For each measurement, a hash of its table and those of all tasks that it builds on. The source
  /// positions are left out.
  std::map<std::string, std::string> physics;
  /// `physics` as version 1 computed it, which left out I/O groups' work and Task::identity.
  std::map<std::string, std::string> physics_in_version_1;
};

/// These steps, and all that they build on.
std::set<int> with_makers(const Plan& plan, std::vector<int> steps);

}  // namespace modqcd

#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "schedule/job.hpp"

namespace modqcd {

/// Short texts that differ whenever what they stand for differs. They are stored with results, so
/// a later release must compute the same ones.
struct Fingerprints {
  explicit Fingerprints(const Job& job);

  /// By step: of its task's name and table, of Task::identity and of its inputs' fingerprints.
  std::vector<std::string> steps;
  /// The first step with each of them.
  std::unordered_map<std::string, int> step_numbers;
  /// Of all that decides a result file's content and order, but for the files that are read.
  std::string plan;
  /// By name, for each measurement: of its table and those of all tasks that it builds on. Source
  /// positions are no part of it.
  std::map<std::string, std::string> physics;
  /// The same as version 1 has them: without the work of I/O groups, or any Task::identity.
  std::map<std::string, std::string> physics_in_version_1;
};

/// These steps, and all that they build on.
std::set<int> with_makers(const Plan& plan, std::vector<int> steps);

}  // namespace modqcd

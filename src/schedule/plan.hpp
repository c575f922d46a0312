#pragma once

#include <compare>
#include <vector>

#include "tasks/role.hpp"

namespace modqcd {

class TaskGraph;

/// The work on one configuration, as numbered steps and objects. It is the same for every
/// configuration and every layout of groups.
struct Plan {
  struct Step {
    int task = 0;
    int index = 0;
    Role role = Role::solve;
    std::vector<int> inputs{};
    std::vector<int> outputs{};
    int unit = 0;
  };

  struct Object {
    int producer = 0;
    int output = 0;  ///< which of the producer's outputs it is
    bool is_shared = false;
    std::vector<int> consumers{};  ///< a step that reads it twice is listed twice
  };

  /// Steps that run in one group: a solve with its source, or all else that a bundle asks of one
  /// role.
  struct Unit {
    Role role = Role::solve;
    int bundle = 0;
    std::vector<int> steps{};
  };

  /// The units that unshared objects tie together: typically, everything on one source position.
  struct Bundle {
    std::vector<int> solves{};    ///< units that solver groups pull one by one
    std::vector<int> meetings{};  ///< one unit for each other role; placed all at once
    std::vector<int> shared_inputs{};
    bool meets_before_solving = false;  ///< some step of a meeting waits for no solve
  };

  std::vector<Step> steps;  ///< each after those whose outputs it reads
  std::vector<Object> objects;
  std::vector<Unit> units;
  std::vector<Bundle> bundles;  ///< each after those whose outputs it reads

  [[nodiscard]] int bundle_of(int step) const { return units[steps[step].unit].bundle; }
};

/// A step, object, unit or bundle of the plan, on one configuration.
struct Item {
  int configuration = 0;
  int number = 0;

  auto operator<=>(const Item&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// Plans the steps that the measurements need, each once. Throws an InputError if they cannot be
/// run: an input that nothing makes, a cycle, or an object that would have to travel and cannot.
Plan make_plan(const TaskGraph& graph);

}  // namespace modqcd

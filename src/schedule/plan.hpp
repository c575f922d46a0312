#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "tasks/task.hpp"

namespace modqcd {

class TaskGraph;
struct Configuration;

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
    std::optional<int> results{};  ///< the object for its StepResults, if a later step reads them
  };

  struct Object {
    int producer = 0;
    int output = 0;  ///< which of the producer's outputs it is
    bool is_shared = false;
    std::vector<int> consumers{};  ///< a step that reads it twice is listed twice
    /// If later stages read it, the meeting whose group holds it for them.
    std::optional<int> keeper{};
  };

  /// Steps that run in one group: a solve with its source, or all else that a bundle asks of one
  /// role.
  struct Unit {
    Role role = Role::solve;
    int bundle = 0;
    std::vector<int> steps{};
    bool runs_in_sequence = false;       ///< as its task declares
    std::vector<int> kept{};             ///< the objects whose keeper it is
    Mobility mobility = Mobility::none;  ///< whether it may be a *guest* in a group of another role
  };

  /// The units that unshared objects tie together: typically, everything on one source position. If
  /// too many units are tied, they are cut into *stages*, and each stage is a bundle: see
  /// stages.hpp.
  struct Bundle {
    std::vector<int> solves{};    ///< units that solver groups pull one by one
    std::vector<int> meetings{};  ///< one unit for each other role; placed all at once
    std::vector<int> shared_inputs{};
    bool meets_before_solving = false;  ///< some step of a meeting waits for no solve
    bool is_handover = false;  ///< it has no solves, and reads what a step in sequence has made
    bool is_stage = false;
    bool is_continued = false;  ///< the next bundle is its next stage
  };

  std::vector<Step> steps;  ///< each after those whose outputs it reads
  std::vector<Object> objects;
  std::vector<Unit> units;
  std::vector<Bundle> bundles;  ///< each after those whose outputs it reads
  Roles sequence_roles;         ///< those of the units that run in sequence

  [[nodiscard]] int bundle_of(int step) const { return units[steps[step].unit].bundle; }
  /// Whether the object is unshared, and no step of its own unit reads it.
  [[nodiscard]] bool is_only_passed_on(int object) const;
  [[nodiscard]] std::vector<int> shared_outputs(int unit) const;
};

/// A step, object, unit or bundle of the plan, on one configuration.
struct Item {
  int configuration = 0;
  int number = 0;

  auto operator<=>(const Item&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// "pion[3] on lat.1000".
std::string step_name(const TaskGraph& graph, const Plan::Step& step,
                      const Configuration& configuration);

const ObjectType& type_of(const Plan& plan, const TaskGraph& graph, int object);

/// Plans the steps that the measurements need, each once. Throws an InputError if they cannot be
/// run: an input that nothing makes, a cycle, or an object that would have to travel and cannot.
Plan make_plan(const TaskGraph& graph);

/// Plans step 0 of every task, for one group that runs them in the graph's order, as a deck does.
/// That needs no scheduler, so the plan has no units and no bundles.
Plan plan_in_order(const TaskGraph& graph);

/// In such a plan, what a task has recorded can be an input of a later one, as StepResults.
inline constexpr int results_output = -1;
inline ObjectName results_of(const std::string& task) {
  return {task, 0, results_output};
}

/// For each step of such a plan, the objects that no later step reads.
std::vector<std::vector<int>> last_uses(const Plan& plan);

}  // namespace modqcd

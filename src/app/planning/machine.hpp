#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/slurm/component.hpp"
#include "schedule/memory.hpp"
#include "schedule/prediction.hpp"

namespace modqcd::app {

/// The launch that some components would make of a job.
class Machine {
 public:
  /// The components must have been cast. Where one does not say how many threads its ranks have,
  /// `costs` may. `solver_bytes` bounds the ranks that solve or run chains.
  Machine(const Job& job, const MemoryModel& memory, std::vector<Component> components,
          const Costs& costs, std::optional<double> solver_bytes);

  [[nodiscard]] const std::vector<Component>& components() const { return components_; }
  [[nodiscard]] const std::vector<PlannedGroup>& groups() const { return groups_; }
  [[nodiscard]] const SchedulerLimits& limits() const { return limits_; }

  /// A component's groups follow each other.
  [[nodiscard]] int first_group(std::size_t component) const { return first_groups_[component]; }
  /// The most that one of its ranks could hold.
  [[nodiscard]] const MemoryNeed& need(std::size_t component) const { return needs_[component]; }
  /// Why the job does not fit in memory, if it does not.
  [[nodiscard]] const std::optional<std::string>& shortage() const { return shortage_; }

 private:
  std::vector<Component> components_;
  std::vector<PlannedGroup> groups_;
  std::vector<int> first_groups_;
  SchedulerLimits limits_;
  std::vector<MemoryNeed> needs_;
  std::optional<std::string> shortage_;
};

}  // namespace modqcd::app

#include "app/planning/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <thread>
#include <utility>

#include "base/log.hpp"
#include "run/layout.hpp"

namespace modqcd::app {
namespace {

/// For components that do not state theirs. Few machines have more.
constexpr double largest_gpu_bytes = 288.0 * (1 << 30);
constexpr double largest_node_bytes = 2048.0 * (1 << 30);

/// If the component gives no number of cores, its ranks are taken to be like those of an earlier
/// run, or else to share a node like the one that runs this program.
Hardware hardware_of(const Component& component, const Costs& costs) {
  const int ranks = component.group_ranks();
  if (component.gpus_per_node > 0) return {true, ranks, 1};
  if (component.cpus_per_rank) return {false, ranks, *component.cpus_per_rank};
  if (component.cpus_per_node)
    return {false, ranks, *component.cpus_per_node / component.ranks_per_node};
  for (const auto& [work, by_hardware] : costs.measured) {
    for (const auto& entry : by_hardware) {
      const Hardware& seen = entry.first;
      if (!work.task.empty() && !seen.is_gpu && seen.ranks == ranks) return seen;
    }
  }
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  return {false, ranks, std::max(1, cores / component.ranks_per_node)};
}

std::optional<std::string> shortage_of(const Component& component, const MemoryNeed& need,
                                       std::optional<double> solver_bytes) {
  const auto more_than = [&](const char* who, double bytes, const std::string& limit) {
    return fmt::format(
        "--partition {}: the job does not fit in memory: in a group of {}, {} needs "
        "{}, which is more than {}",
        component.partition, component.group_ranks(), who, format_bytes(bytes), limit);
  };
  const auto limit = [](std::optional<double> stated, double largest, const char* key) {
    return stated
               ? "the given " + format_bytes(*stated)
               : fmt::format("{}; if it has more, say so with {}=GIB", format_bytes(largest), key);
  };
  const bool has_gpus = component.gpus_per_node > 0;
  if (solver_bytes && does_heavy_work(component.roles) && need.fields > *solver_bytes)
    return more_than("each rank", need.fields, "the given " + format_bytes(*solver_bytes));
  const std::optional<double> gpu_bytes = component.gpu_bytes ? component.gpu_bytes : solver_bytes;
  if (has_gpus && need.fields > gpu_bytes.value_or(largest_gpu_bytes))
    return more_than("each GPU", need.fields, limit(gpu_bytes, largest_gpu_bytes, "gpu-memory"));
  const double on_node = component.ranks_per_node * (has_gpus ? need.staging : need.total());
  if (on_node > component.node_bytes.value_or(largest_node_bytes)) {
    return more_than("each node", on_node,
                     limit(component.node_bytes, largest_node_bytes, "memory"));
  }
  return {};
}

}  // namespace

Machine::Machine(const Job& job, const MemoryModel& memory, std::vector<Component> components,
                 const Costs& costs, std::optional<double> solver_bytes)
    : components_(std::move(components)), first_groups_(components_.size()) {
  std::vector<std::size_t> by_colour(components_.size());
  std::iota(by_colour.begin(), by_colour.end(), 0);
  std::ranges::sort(by_colour, {}, [&](std::size_t i) { return components_[i].colour; });
  std::vector<Roles> roles;
  std::vector<bool> is_even(components_.size());
  for (const std::size_t i : by_colour) {
    const Component& component = components_[i];
    const Hardware hardware = hardware_of(component, costs);
    const Decomposition grid = decompose(job.ensemble.lattice, hardware.ranks,
                                         component.roles[Role::solve], component.grid);
    is_even[i] = grid.is_even();
    first_groups_[i] = static_cast<int>(groups_.size());
    groups_.insert(groups_.end(), component.groups(),
                   PlannedGroup{component.roles, hardware, share_of(grid, hardware.is_gpu)});
    roles.insert(roles.end(), component.groups(), component.roles);
  }

  const auto need_within = [&](const SchedulerLimits& limits, std::size_t i) {
    return memory.need(roles, first_groups_[i], groups_[first_groups_[i]].rank, limits);
  };
  limits_ = fit_limits(job, roles, [&](const SchedulerLimits& tried) {
    std::set<int> overloaded;
    for (std::size_t i = 0; i < components_.size(); ++i) {
      const bool lacks_grid = tried.guest_hosts.contains(first_groups_[i]) && !is_even[i];
      if (!lacks_grid && !shortage_of(components_[i], need_within(tried, i), solver_bytes))
        continue;
      for (int k = 0; k < components_[i].groups(); ++k) overloaded.insert(first_groups_[i] + k);
    }
    return overloaded;
  });
  for (std::size_t i = 0; i < components_.size(); ++i) {
    needs_.push_back(need_within(limits_, i));
    if (!shortage_) shortage_ = shortage_of(components_[i], needs_.back(), solver_bytes);
  }
}

}  // namespace modqcd::app

#include "schedule/sizing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/decomposition.hpp"
#include "base/errors.hpp"
#include "base/log.hpp"

namespace modqcd {
namespace {

constexpr int most_ranks = 4096;

/// All numbers of ranks for which some process grid fits the lattice.
std::vector<int> fitting_sizes(const Coordinate& lattice) {
  const SiteIndex smallest_boxes = volume(lattice) / volume({2, 2, 2, 2});
  std::vector<int> sizes;
  for (int ranks = 1; ranks <= most_ranks; ++ranks) {
    if (smallest_boxes % ranks == 0 && !even_grids(lattice, ranks).empty()) sizes.push_back(ranks);
  }
  return sizes;
}

GroupSize size_group(const Job& job, const MemoryModel& model, int ranks) {
  const Decomposition best = even_decomposition(job.ensemble.lattice, ranks);
  const RankShare on_cpu = share_of(best, /*is_gpu=*/false);
  GroupSize size{ranks, even_grids(job.ensemble.lattice, ranks)};
  const std::vector<Role> roles = roles_in(job);
  std::vector<Roles> groups;
  Roles all;
  for (const Role role : roles) groups.emplace_back()[role] = all[role] = true;
  const SchedulerLimits limits = SchedulerLimits::for_groups(job.plan, groups);
  for (int group = 0; group < std::ssize(groups); ++group) {
    size.by_role[roles[group]] = model.need(groups, group, on_cpu, limits);
    size.on_gpu[roles[group]] =
        model.need(groups, group, share_of(best, /*is_gpu=*/true), limits).fields;
  }
  size.alone = model.need({all}, 0, on_cpu, SchedulerLimits::for_groups(job.plan, {all}));
  return size;
}

/// Leaves out the contraction group, which may have any size and may run on other nodes with more
/// memory.
double solver_bytes(const GroupSize& size) {
  double most = 0;
  for (const Role role : all_roles) {
    if (role != Role::contract) most = std::max(most, size.on_gpu[role]);
  }
  return most;
}

}  // namespace

Sizing size_job(const Job& job, std::optional<int> ranks) {
  const auto configurations = std::ssize(job.ensemble.configurations);
  Sizing sizing{count_steps(job)};
  for (auto& entry : sizing.counts) entry.second *= configurations;
  const StreamedBytes each = streamed_bytes(job);
  sizing.streamed = {each.shared * static_cast<double>(configurations),
                     each.unshared * static_cast<double>(configurations)};
  const MemoryModel model(job);
  for (const int size : ranks ? std::vector{*ranks} : fitting_sizes(job.ensemble.lattice)) {
    sizing.group_sizes.push_back(size_group(job, model, size));
  }
  return sizing;
}

const GroupSize* smallest_fit(const Sizing& sizing, double available) {
  const auto fitting = std::ranges::find_if(
      sizing.group_sizes, [&](const GroupSize& size) { return solver_bytes(size) <= available; });
  return fitting != sizing.group_sizes.end() ? &*fitting : nullptr;
}

std::optional<std::string> check_fit(const Sizing& sizing, double available,
                                     std::string_view origin) {
  const std::string whose = fmt::format("{} {}", origin, format_bytes(available));
  const auto& sizes = sizing.group_sizes;
  const GroupSize* fitting = smallest_fit(sizing, available);
  if (fitting == nullptr) {
    throw InputError(
        fmt::format("the job does not fit in memory: in a group of {}, each rank needs {}, which "
                    "is more than {}",
                    sizes.back().ranks, format_bytes(solver_bytes(sizes.back())), whose));
  }
  if (fitting == &sizes.front()) return {};
  return fmt::format("with {} for each rank, a group needs about {} ranks or more", whose,
                     fitting->ranks);
}

}  // namespace modqcd

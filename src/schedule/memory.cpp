#include "schedule/memory.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <set>
#include <utility>

namespace modqcd {
namespace {

double bytes_per_site(const Job& job, int object) {
  const Plan::Object& planned = job.plan.objects[object];
  const TaskDeclaration& maker = job.tasks[job.plan.steps[planned.producer].task].declaration;
  return planned.consumers.empty()
             ? 0
             : static_cast<double>(maker.outputs[planned.output].record.bytes());
}

/// The chains take turns, so each has its share of the configurations that are open.
double open_in_chain(const std::vector<Roles>& groups, const SchedulerLimits& limits) {
  const auto chains =
      std::ranges::count_if(groups, [](const Roles& roles) { return roles[Role::hmc]; });
  return std::ceil((limits.configurations_ahead + 1.0) / static_cast<double>(chains));
}

/// Slurm sets the limit on the job, some levels above the process's own control group.
double control_group_limit(double otherwise) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    std::filesystem::path folder = root;
    for (const auto& level : std::filesystem::path(line.substr(line.find('/')))) {
      if (level != "/") folder /= level;
      double limit = 0;
      if (std::ifstream(folder / (is_unified ? "memory.max" : "memory.limit_in_bytes")) >> limit) {
        otherwise = std::min(otherwise, limit);
      }
    }
  }
  return otherwise;
}

}  // namespace

MemoryModel::MemoryModel(const Job& job) : job_(job) {
  PerRole<std::set<int>> shared;
  for (const Plan::Unit& unit : job.plan.units) add(unit, shared[unit.role]);
}

void MemoryModel::add(const Plan::Unit& unit, std::set<int>& shared_so_far) {
  Footprint& footprint = footprints_[unit.role];
  std::set<int> objects;
  for (const int number : unit.steps) {
    const Plan::Step& step = job_.plan.steps[number];
    objects.insert(step.inputs.begin(), step.inputs.end());
    objects.insert(step.outputs.begin(), step.outputs.end());
    footprint.tasks.insert(step.task);
  }
  double unshared = 0;
  for (const int object : objects) {
    const double bytes = bytes_per_site(job_, object);
    footprint.largest_object = std::max(footprint.largest_object, bytes);
    if (!job_.plan.objects[object].is_shared) {
      unshared += bytes;
    } else if (shared_so_far.insert(object).second) {
      footprint.shared += bytes;
    }
  }
  footprint.largest_unit = std::max(footprint.largest_unit, unshared);
  if (unshared > 0) ++footprint.units;
}

double MemoryModel::working_bytes(Role role, SiteIndex sites) const {
  std::size_t most = 0;
  for (const int task : footprints_[role].tasks) {
    const auto& working = job_.tasks[task].declaration.working_bytes;
    if (working) most = std::max(most, working(sites));
  }
  return static_cast<double>(most);
}

MemoryNeed MemoryModel::need(const std::vector<Roles>& groups, int group, SiteIndex local_sites,
                             const SchedulerLimits& limits) const {
  const auto configurations = static_cast<double>(job_.ensemble.configurations.size());
  // A group that is alone finishes each bundle before it starts the next, and sends nothing.
  const bool is_alone = groups.size() == 1;
  double unshared = 0;
  double shared = 0;
  double staged = 0;
  double working = 0;
  for (const Role role : all_roles) {
    if (!groups[group][role]) continue;
    const Footprint& own = footprints_[role];
    const double at_once = is_alone              ? 1
                           : role == Role::solve ? SchedulerLimits::solves_at_once
                                                 : limits.meetings;
    const double in_units = std::min(at_once, own.units * configurations) * own.largest_unit;
    unshared = is_alone ? std::max(unshared, in_units) : unshared + in_units;
    // Shared objects that need no solve are made as soon as their configuration has been read.
    const bool works_ahead = role == Role::io || (is_alone && role == Role::contract);
    const double open = works_ahead         ? limits.configurations_ahead + 1
                        : role == Role::hmc ? open_in_chain(groups, limits)
                                            : at_once;
    shared = std::max(shared, std::min(open, configurations) * own.shared);
    if (!is_alone)
      staged += (role == Role::contract ? 1 : limits.sends_in_flight) * own.largest_object;
    working = std::max(working, working_bytes(role, local_sites));
  }
  const auto sites = static_cast<double>(local_sites);
  return {(unshared + shared) * sites + working, staged * sites};
}

StreamedBytes streamed_bytes(const Job& job) {
  const Plan& plan = job.plan;
  const auto sites = static_cast<double>(volume(job.ensemble.lattice));
  StreamedBytes bytes;
  for (int number = 0; number < std::ssize(plan.objects); ++number) {
    const Plan::Object& object = plan.objects[number];
    Roles reached;
    reached[plan.steps[object.producer].role] = true;
    for (const int consumer : object.consumers) {
      if (std::exchange(reached[plan.steps[consumer].role], true)) continue;
      (object.is_shared ? bytes.shared : bytes.unshared) += sites * bytes_per_site(job, number);
    }
  }
  return bytes;
}

double host_memory() {
  return control_group_limit(static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                             static_cast<double>(sysconf(_SC_PAGESIZE)));
}

}  // namespace modqcd

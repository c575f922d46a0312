#include "schedule/memory.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace modqcd {
namespace {

double declared_bytes_per_site(const Plan& plan, const TaskGraph& tasks, int object) {
  if (plan.objects[object].output == results_output) return 0;
  return static_cast<double>(type_of(plan, tasks, object).record.bytes());
}

/// An object's size in bytes. Only one of the first three members is nonzero.
struct Size {
  double per_site = 0;
  double per_slice = 0;
  double whole = 0;
  double per_face_site = 0;  ///< links have a halo besides
};

/// A job's task need not make an output that no step reads.
Size size_of(const Job& job, int object) {
  if (job.plan.objects[object].consumers.empty()) return {};
  const ObjectType& type = type_of(job.plan, job.tasks, object);
  if (type.whole) return {.whole = static_cast<double>(type.whole->most_bytes)};
  const auto record = static_cast<double>(type.record.bytes());
  if (type.is_by_slice) return {.per_slice = record};
  const bool has_halo = type.record.kind == comm::FieldKind::gauge;
  return {.per_site = record, .per_face_site = has_halo ? record : 0};
}

double slices_of(const RankShare& rank, const Coordinate& lattice) {
  const double ranks =
      std::round(static_cast<double>(volume(lattice)) / static_cast<double>(rank.sites));
  return std::ceil(lattice[time_direction] / ranks);
}

/// The bytes of a solver's unit that need no room in its group. Outputs that only other units read
/// leave as the unit runs, so only those of `solves_at_once` steps are held together.
double passed_on(const Plan& plan, const Plan::Unit& unit,
                 const std::function<double(int object)>& size) {
  std::vector<double> by_step;
  for (const int step : unit.steps) {
    by_step.push_back(0);
    for (const int output : plan.steps[step].outputs) {
      if (plan.is_only_passed_on(output)) by_step.back() += size(output);
    }
  }
  if (unit.role != Role::solve || std::ssize(by_step) <= SchedulerLimits::solves_at_once) return 0;
  std::ranges::sort(by_step);
  return std::reduce(by_step.begin(), by_step.end() - SchedulerLimits::solves_at_once);
}

std::set<int> objects_of(const Plan& plan, const Plan::Unit& unit) {
  std::set<int> objects(unit.kept.begin(), unit.kept.end());
  for (const int number : unit.steps) {
    const Plan::Step& step = plan.steps[number];
    objects.insert(step.inputs.begin(), step.inputs.end());
    objects.insert(step.outputs.begin(), step.outputs.end());
  }
  return objects;
}

/// By bundle, the size of the objects that the groups of a role keep for it or for later stages.
std::vector<double> kept_sizes(const Plan& plan, Role role,
                               const std::function<double(int object)>& size) {
  std::vector<double> changes(plan.bundles.size() + 1);
  for (const Plan::Unit& unit : plan.units) {
    if (unit.role != role) continue;
    for (const int object : unit.kept) {
      int last = 0;
      for (const int step : plan.objects[object].consumers)
        last = std::max(last, plan.bundle_of(step));
      changes[unit.bundle] += size(object);
      changes[last + 1] -= size(object);
    }
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return changes;
}

/// The chains take turns, so each has its share of the configurations that are open.
double open_in_chain(Role role, const std::vector<Roles>& groups, const SchedulerLimits& limits) {
  const auto chains =
      std::ranges::count_if(groups, [&](const Roles& roles) { return roles[role]; });
  return std::ceil((limits.configurations_ahead + 1.0) / static_cast<double>(chains));
}

}  // namespace

RankShare share_of(const Decomposition& decomposition, bool is_gpu) {
  Coordinate box{};
  for (int mu = 0; mu < dimensions; ++mu) {
    box[mu] = (decomposition.lattice[mu] + decomposition.grid[mu] - 1) / decomposition.grid[mu];
  }
  RankShare rank{.sites = volume(box), .is_gpu = is_gpu};
  for (int mu = 0; mu < dimensions; ++mu) {
    if (decomposition.grid[mu] > 1) rank.face_sites += 2 * rank.sites / box[mu];
  }
  return rank;
}

// As measured with CUDA on an H100.
double driver_bytes(const RankShare& rank) {
  constexpr double on_a_gpu = 0.6 * (1 << 30);
  return rank.is_gpu ? on_a_gpu : 0;
}

double working_bytes(const TaskDeclaration& task, const RankShare& rank) {
  if (task.working_bytes_on) return static_cast<double>(task.working_bytes_on(rank));
  return task.working_bytes ? static_cast<double>(task.working_bytes(rank.sites)) : 0;
}

MemoryNeed object_need(const Job& job, int object, const RankShare& rank) {
  const Size size = size_of(job, object);
  return {size.per_site * static_cast<double>(rank.sites) +
              size.per_face_site * static_cast<double>(rank.face_sites),
          size.per_slice * slices_of(rank, job.ensemble.lattice) + size.whole};
}

MemoryModel::MemoryModel(const Job& job)
    : job_(job),
      fields_(footprints([&](int object) { return size_of(job, object).per_site; })),
      halos_(footprints([&](int object) { return size_of(job, object).per_face_site; })),
      slices_(footprints([&](int object) { return size_of(job, object).per_slice; })),
      wholes_(footprints([&](int object) { return size_of(job, object).whole; })) {
  for (const Plan::Step& step : job.plan.steps) {
    tasks_[step.role].insert(step.task);
    if (job.plan.units[step.unit].mobility != Mobility::none)
      mobile_tasks_[step.role].insert(step.task);
  }
}

MemoryNeed MemoryModel::need(const std::vector<Roles>& groups, int group, const RankShare& rank,
                             const SchedulerLimits& limits) const {
  double working = 0;
  for (const Role role : all_roles) {
    const bool has_guests = limits.takes_guests(group, groups[group], role);
    if (!groups[group][role] && !has_guests) continue;
    for (const int task : (has_guests ? mobile_tasks_ : tasks_)[role]) {
      working = std::max(working, working_bytes(job_.tasks[task].declaration, rank));
    }
  }
  const Holdings fields = holdings(fields_, groups, group, limits);
  const Holdings halos = holdings(halos_, groups, group, limits);
  const Holdings slices = holdings(slices_, groups, group, limits);
  const Holdings wholes = holdings(wholes_, groups, group, limits);
  const auto sites = static_cast<double>(rank.sites);
  return {fields.held * sites + halos.held * static_cast<double>(rank.face_sites) + working +
              driver_bytes(rank),
          fields.staged * sites +
              (slices.held + slices.staged) * slices_of(rank, job_.ensemble.lattice) + wholes.held +
              wholes.staged};
}

MemoryModel::Footprints MemoryModel::footprints(const Measure& size) const {
  const Plan& plan = job_.plan;
  PerRole<double> for_solves{};
  for (const auto& entry : inputs_of_solves(plan))
    for_solves[plan.steps[plan.objects[entry.first].producer].role] += size(entry.first);
  return {footprints(size, Mobility::none), footprints(size, Mobility::when_loading), for_solves};
}

PerRole<MemoryModel::Footprint> MemoryModel::footprints(const Measure& size, Mobility least) const {
  const Plan& plan = job_.plan;
  PerRole<Footprint> all;
  PerRole<std::set<int>> shared;
  PerRole<std::vector<double>> kept;
  for (const Role role : all_roles) kept[role] = kept_sizes(plan, role, size);
  for (const Plan::Unit& unit : plan.units) {
    if (unit.mobility < least) continue;
    Footprint& footprint = all[unit.role];
    double unshared = -passed_on(plan, unit, size);
    double others_kept = kept[unit.role][unit.bundle];
    for (const int object : objects_of(plan, unit)) {
      footprint.largest_object = std::max(footprint.largest_object, size(object));
      if (!plan.objects[object].is_shared) {
        unshared += size(object);
        const std::optional<int> keeper = plan.objects[object].keeper;
        if (keeper && plan.units[*keeper].role == unit.role) others_kept -= size(object);
      } else if (shared[unit.role].insert(object).second) {
        footprint.shared += size(object);
      }
    }
    footprint.largest_unit = std::max(footprint.largest_unit, unshared);
    footprint.with_kept = std::max(footprint.with_kept, unshared + others_kept);
    if (unshared > 0) ++footprint.units;
    if (!unit.runs_in_sequence) footprint.is_all_in_sequence = false;
  }
  return all;
}

MemoryModel::Holdings MemoryModel::holdings(const Footprints& footprints,
                                            const std::vector<Roles>& groups, int group,
                                            const SchedulerLimits& limits) const {
  const auto configurations = static_cast<double>(job_.ensemble.configurations.size());
  // A group that is alone finishes each bundle before it starts the next, and sends nothing.
  const bool is_alone = groups.size() == 1;
  double unshared = 0;
  double shared = 0;
  double kept = 0;
  double staged = 0;
  for (const Role role : all_roles) {
    if (!groups[group][role]) continue;
    const Footprint& own = footprints.all[role];
    const double at_once = is_alone              ? 1
                           : role == Role::solve ? SchedulerLimits::solves_at_once
                                                 : limits.meetings;
    const double in_units = std::min(at_once, own.units * configurations) * own.largest_unit;
    unshared = is_alone ? std::max(unshared, in_units) : unshared + in_units;
    kept += own.with_kept - own.largest_unit;
    // Shared objects that need no solve are made as soon as their configuration has been read.
    const bool works_ahead = role == Role::io || (is_alone && role == Role::contract);
    double open = works_ahead ? limits.configurations_ahead + 1 : at_once;
    if (job_.plan.sequence_roles[role]) {
      open = std::max(open_in_chain(role, groups, limits), own.is_all_in_sequence ? 0 : open);
    }
    shared = std::max(shared, std::min(open, configurations) * own.shared);
    if (!is_alone)
      staged += (role == Role::contract ? 1 : limits.sends_in_flight) * own.largest_object;
  }
  const std::optional<Role> guest = role_of_guests(groups[group]);
  if (guest && limits.guest_hosts.contains(group)) {
    const Footprint& own = footprints.mobile[*guest];
    const bool prepares = guest == Role::solve;
    const double open = prepares ? limits.configurations_ahead + 1 : 1;
    unshared += own.with_kept;
    shared += std::min(open, configurations) * own.shared;
    if (prepares) staged += limits.sends_in_flight * own.largest_object;
  }
  if (limits.with_room_ahead.contains(group))
    staged += staged_ahead(footprints, groups[group], group, limits);
  return {unshared + kept + shared, staged};
}

/// A solver holds one packed copy of each object. A sender's copies serve all solvers.
double MemoryModel::staged_ahead(const Footprints& footprints, const Roles& roles, int group,
                                 const SchedulerLimits& limits) const {
  double objects = 0;
  for (const Role role : all_roles) {
    if (roles[Role::solve] || roles[role] || limits.takes_guests(group, roles, role))
      objects += footprints.for_solves[role];
  }
  const int copies = roles[Role::solve] ? 1 : SendingAhead::configurations_at_once;
  return objects * std::min(copies, static_cast<int>(job_.ensemble.configurations.size()));
}

SchedulerLimits fit_limits(const Job& job, const std::vector<Roles>& groups,
                           const LimitsCheck& overloaded) {
  SchedulerLimits limits = SchedulerLimits::for_groups(job.plan, groups);
  while (limits.meetings > SchedulerLimits::fewest_meetings && !overloaded(limits).empty()) {
    --limits.meetings;
  }
  if (job.placement == Placement::by_role) return limits;
  for (int group = 0; group < std::ssize(groups); ++group) {
    if (role_of_guests(groups[group])) limits.guest_hosts.insert(group);
  }
  for (const int group : overloaded(limits)) limits.guest_hosts.erase(group);
  limits.with_room_ahead = groups_that_work_ahead(job, groups);
  if (limits.with_room_ahead.empty()) return limits;
  for (const int group : overloaded(limits)) limits.with_room_ahead.erase(group);
  return limits;
}

std::set<int> groups_that_work_ahead(const Job& job, const std::vector<Roles>& groups) {
  const auto solves = [](const Roles& roles) { return roles[Role::solve]; };
  if (job.placement == Placement::by_role || std::ranges::all_of(groups, solves)) return {};
  std::set<int> all;
  for (int group = 0; group < std::ssize(groups); ++group) all.insert(group);
  return all;
}

double streamed_bytes(const Job& job, int object) {
  const Size size = size_of(job, object);
  return size.per_site * static_cast<double>(volume(job.ensemble.lattice)) +
         size.per_slice * job.ensemble.lattice[time_direction] + size.whole;
}

StreamedBytes streamed_bytes(const Job& job) {
  const Plan& plan = job.plan;
  StreamedBytes bytes;
  for (int number = 0; number < std::ssize(plan.objects); ++number) {
    const Plan::Object& object = plan.objects[number];
    Roles reached;
    reached[plan.steps[object.producer].role] = true;
    for (const int consumer : object.consumers) {
      if (std::exchange(reached[plan.steps[consumer].role], true)) continue;
      (object.is_shared ? bytes.shared : bytes.unshared) += streamed_bytes(job, number);
    }
  }
  return bytes;
}

double peak_bytes_in_order(const Plan& plan, const TaskGraph& tasks, const RankShare& rank) {
  const auto bytes = [&](int object) {
    return declared_bytes_per_site(plan, tasks, object) * static_cast<double>(rank.sites);
  };
  const std::vector<std::vector<int>> freed = last_uses(plan);
  double held = 0;
  double peak = 0;
  for (std::size_t number = 0; number < plan.steps.size(); ++number) {
    const Plan::Step& step = plan.steps[number];
    for (const int output : step.outputs) held += bytes(output);
    peak = std::max(peak, held + working_bytes(tasks[step.task].declaration, rank));
    for (const int object : freed[number]) held -= bytes(object);
  }
  return peak;
}

}  // namespace modqcd

#include "schedule/prediction.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/errors.hpp"
#include "schedule/memory.hpp"
#include "schedule/tail.hpp"

namespace modqcd {
namespace {

/// The time before the program starts and after it ends, which a run cannot measure. This is
/// typical of mpirun on one node.
constexpr double launch_and_exit_seconds = 0.5;

/// The overhead of a result file beyond its data, as is typical with a few correlators.
constexpr double file_structure_bytes = 16 << 10;
constexpr double structure_bytes_per_task = 4 << 10;

/// Follows what one rank of each group holds. For a rank with a GPU, only the GPU's memory is
/// counted.
class MemoryBooks {
 public:
  MemoryBooks(const CostModel& model, const std::vector<PlannedGroup>& groups)
      : model_(model), job_(model.job()), groups_(groups), held_(groups.size()) {
    for (std::size_t group = 0; group < groups.size(); ++group)
      held_[group] = driver_bytes(groups[group].rank);
  }

  void free(const Order& order) {
    for (const Item object : order.to_free) held_[order.group] -= bytes(object.number, order.group);
    for (const Item object : order.to_discard)
      held_[order.group] -= staged_bytes(object.number, order.group);
  }

  /// Returns the most that the group holds during the order.
  double start(const Order& order) {
    const int group = order.group;
    switch (order.action) {
      case Order::Action::send:
        return held_[group] += staged_bytes(order.item.number, group);
      case Order::Action::receive:
        held_[order.peer] -= staged_bytes(order.item.number, order.peer);
        held_[group] += bytes(order.item.number, group);
        return held_[group] + staged_bytes(order.item.number, group);
      case Order::Action::send_ahead:
        if (unfetched_[order.item]++ == 0) held_[group] += staged_bytes(order.item.number, group);
        return held_[group];
      case Order::Action::fetch:
        if (--unfetched_[order.item] == 0)
          held_[order.peer] -= staged_bytes(order.item.number, order.peer);
        return held_[group] += staged_bytes(order.item.number, group);
      case Order::Action::unpack:
        held_[group] += bytes(order.item.number, group) - staged_bytes(order.item.number, group);
        return held_[group] + staged_bytes(order.item.number, group);
      case Order::Action::run:
        break;
    }
    const Plan::Step& step = job_.plan.steps[order.item.number];
    for (const int output : step.outputs) held_[group] += bytes(output, group);
    // A load needs none of the room in which its objects were computed.
    if (model_.only_loads(order.item))
      return held_[group] + (step.outputs.empty() ? 0 : staged_bytes(step.outputs.front(), group));
    RankShare rank = groups_[group].rank;
    rank.counts_reserves = false;
    return held_[group] + working_bytes(job_.tasks[step.task].declaration, rank);
  }

 private:
  [[nodiscard]] double bytes(int object, int group) const {
    const MemoryNeed need = object_need(job_, object, groups_[group].rank);
    return groups_[group].hardware.is_gpu ? need.fields : need.total();
  }
  [[nodiscard]] double staged_bytes(int object, int group) const {
    return groups_[group].hardware.is_gpu ? 0 : bytes(object, group);
  }

  const CostModel& model_;
  const Job& job_;
  const std::vector<PlannedGroup>& groups_;
  std::vector<double> held_;
  std::map<Item, int> unfetched_;  ///< by how many groups; they share one packed copy
};

/// When the objects that groups fetch will have arrived. Each group gets them one after the other.
class Arrivals {
 public:
  explicit Arrivals(const CostModel& model) : model_(model) {}

  /// Returns how long the order has to wait for one.
  double start(const Order& order, double now) {
    const std::pair copy(order.group, order.item);
    if (order.action == Order::Action::fetch) {
      double& last = last_[order.group];
      times_[copy] = last =
          std::max(last, now) + model_.seconds_to_fetch(order.item.number, order.group);
    }
    if (order.action != Order::Action::unpack) return 0;
    return std::max(0.0, times_.extract(copy).mapped() - now);
  }

 private:
  const CostModel& model_;
  std::map<int, double> last_;  ///< by group
  std::map<std::pair<int, Item>, double> times_;
};

/// Adds what a step leaves on the disk, and how well its cost is known.
void account_for_step(const Order& order, const CostModel& model, Prediction& prediction) {
  const int activity = model.activity_of(order.item);
  const TaskDeclaration& task = model.task_of(activity);
  const Work& work = model.work_of(activity);
  const Costs& costs = model.costs();
  if (task.file_bytes && !model.only_loads(order.item)) {
    prediction.disk_bytes +=
        static_cast<double>(task.file_bytes(volume(model.job().ensemble.lattice)));
  }
  if (costs.result_bytes.contains(work.task))
    prediction.disk_bytes += costs.result_bytes.at(work.task);
  if (!costs.has_measured(work, model.hardware(order.group)))
    (costs.measured.contains(work) ? prediction.scaled : prediction.guessed).insert(work.task);
}

double structure_bytes(const Job& job) {
  double bytes = file_structure_bytes + static_cast<double>(job.text.size());
  for (int task = 0; task < job.tasks.size(); ++task) {
    const TaskDeclaration& declaration = job.tasks[task].declaration;
    if (declaration.is_measurement || !declaration.counted_as.empty())
      bytes += structure_bytes_per_task;
  }
  return bytes;
}

/// The orders that are under way, and what is left of those that were paused.
class Agenda {
 public:
  void add(const Order& order, double end) { by_end_.emplace(end, order); }
  [[nodiscard]] bool is_empty() const { return by_end_.empty(); }

  std::pair<double, Order> take_next() {
    auto next = by_end_.extract(by_end_.begin());
    return {next.key(), std::move(next.mapped())};
  }

  void pause(int group, double now) {
    const auto entry = std::ranges::find_if(
        by_end_, [&](const auto& under_way) { return under_way.second.group == group; });
    seconds_left_[entry->second.item] = entry->first - now;
    by_end_.erase(entry);
  }

  /// Says whether the order takes up a step that was paused.
  bool resume(const Order& order, double now) {
    if (order.action != Order::Action::run || !seconds_left_.contains(order.item)) return false;
    add(order, now + seconds_left_.extract(order.item).mapped());
    return true;
  }

 private:
  std::multimap<double, Order> by_end_;
  std::map<Item, double> seconds_left_;
};

}  // namespace

Prediction predict(const Job& job, const std::vector<PlannedGroup>& groups,
                   const SchedulerLimits& limits, const Costs& costs) {
  std::vector<Roles> roles;
  std::vector<Hardware> hardware;
  int gpus = 0;
  for (const PlannedGroup& group : groups) {
    roles.push_back(group.roles);
    hardware.push_back(group.hardware);
    if (group.hardware.is_gpu) gpus += group.hardware.ranks;
  }
  const CostModel model(job, hardware, costs);
  const int configurations = static_cast<int>(job.ensemble.configurations.size());
  const StepSelection all = [&](int) { return std::vector(job.plan.steps.size(), true); };
  Scheduler scheduler(job.plan, roles, configurations, limits, all,
                      std::max(job.ensemble.chains, 1),
                      job.placement == Placement::by_cost ? &model : nullptr);
  Tail tail(model, configurations, all);
  MemoryBooks memory(model, groups);
  Arrivals arrivals(model);

  Prediction prediction{.groups = std::vector<Prediction::Group>(groups.size())};
  prediction.disk_bytes = configurations * structure_bytes(job);
  Agenda agenda;
  double now = 0;
  double written = 0;  // when the background thread has published all that has ended
  const double publishing = costs.rate({Work::Kind::publish}, {}).value_or(0);
  while (true) {
    for (const Order& order : scheduler.next_orders(now)) {
      memory.free(order);
      if (agenda.resume(order, now)) continue;
      const double seconds = arrivals.start(order, now) + model.seconds(order);
      Prediction::Group& group = prediction.groups[order.group];
      group.busy_seconds += seconds;
      group.peak_bytes = std::max(group.peak_bytes, memory.start(order));
      if (order.action == Order::Action::run) {
        account_for_step(order, model, prediction);
        if (job.plan.steps[order.item.number].role == Role::solve) group.solving_seconds += seconds;
      }
      agenda.add(order, now + seconds);
    }
    for (auto ended = scheduler.take_ended().size(); ended > 0; --ended) {
      written = std::max(written, now) + publishing;
    }
    if (scheduler.is_done()) break;
    const std::vector<int> to_pause = scheduler.take_groups_to_pause();
    for (const int group : to_pause) {
      agenda.pause(group, now);
      scheduler.paused(group);
    }
    if (!to_pause.empty()) continue;
    if (agenda.is_empty()) throw Error("the scheduler has work left that no group can start");

    const auto [end, order] = agenda.take_next();
    if (tail.has_begun()) prediction.tail_seconds += end - now;
    now = end;
    if (order.action == Order::Action::run) tail.step_ended(order.item);
    scheduler.succeeded(order.group);
  }
  const std::optional<double> start = costs.rate({Work::Kind::start}, {});
  prediction.seconds = (start ? *start + launch_and_exit_seconds : 0) + std::max(written, now);
  prediction.gpu_seconds = gpus * prediction.seconds;
  return prediction;
}

}  // namespace modqcd

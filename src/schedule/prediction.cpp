#include "schedule/prediction.hpp"

#include <algorithm>
#include <map>

#include "base/errors.hpp"
#include "schedule/memory.hpp"
#include "schedule/tail.hpp"

namespace modqcd {
namespace {

/// Follows what one rank of each group holds. The host's memory does not count beside a GPU.
class MemoryBooks {
 public:
  MemoryBooks(const Job& job, const std::vector<PlannedGroup>& groups)
      : job_(job), groups_(groups), held_(groups.size()) {}

  /// Returns the most that the group holds during the order.
  double start(const Order& order) {
    const int group = order.group;
    for (const Item object : order.to_free) held_[group] -= bytes(object.number, group);
    switch (order.action) {
      case Order::Action::send:
        return held_[group] += staged_bytes(order.item.number, group);
      case Order::Action::receive:
        held_[order.peer] -= staged_bytes(order.item.number, order.peer);
        held_[group] += bytes(order.item.number, group);
        return held_[group] + staged_bytes(order.item.number, group);
      case Order::Action::run:
        break;
    }
    const Plan::Step& step = job_.plan.steps[order.item.number];
    for (const int output : step.outputs) held_[group] += bytes(output, group);
    return held_[group] + working_bytes(job_.tasks[step.task].declaration, groups_[group].rank);
  }

 private:
  [[nodiscard]] double bytes(int object, int group) const {
    const MemoryNeed need = object_need(job_, object, groups_[group].rank);
    return groups_[group].hardware.is_gpu ? need.fields : need.total();
  }
  [[nodiscard]] double staged_bytes(int object, int group) const {
    return groups_[group].hardware.is_gpu ? 0 : bytes(object, group);
  }

  const Job& job_;
  const std::vector<PlannedGroup>& groups_;
  std::vector<double> held_;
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
  MemoryBooks memory(job, groups);

  Prediction prediction{.groups = std::vector<Prediction::Group>(groups.size())};
  std::multimap<double, Order> under_way;  // by the time at which they end
  double now = 0;
  double written = 0;  // when the background thread has published all that has ended
  const double publishing = costs.rate({Work::Kind::publish}, {}).value_or(0);
  while (true) {
    for (const Order& order : scheduler.next_orders(now)) {
      const double seconds = model.seconds(order);
      Prediction::Group& group = prediction.groups[order.group];
      group.busy_seconds += seconds;
      group.peak_bytes = std::max(group.peak_bytes, memory.start(order));
      if (order.action == Order::Action::run) {
        account_for_step(order, model, prediction);
        if (job.plan.steps[order.item.number].role == Role::solve) group.solving_seconds += seconds;
      }
      under_way.emplace(now + seconds, order);
    }
    for (auto ended = scheduler.take_ended().size(); ended > 0; --ended) {
      written = std::max(written, now) + publishing;
    }
    if (scheduler.is_done()) break;
    if (under_way.empty()) throw Error("the scheduler has work left that no group can start");

    const auto next = under_way.extract(under_way.begin());
    if (tail.has_begun()) prediction.tail_seconds += next.key() - now;
    now = next.key();
    if (next.mapped().action == Order::Action::run) tail.step_ended(next.mapped().item);
    scheduler.succeeded(next.mapped().group);
  }
  prediction.seconds = costs.rate({Work::Kind::start}, {}).value_or(0) + std::max(written, now);
  prediction.gpu_seconds = gpus * prediction.seconds;
  return prediction;
}

}  // namespace modqcd

#include "schedule/cost_model.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "schedule/memory.hpp"

namespace modqcd {
namespace {

/// The rates assumed for one rank until they have been timed. Files are slower than streams, since
/// they are also decoded and verified.
constexpr double guessed_file_bytes_per_second = 0.5e9;
constexpr double guessed_stream_bytes_per_second = 1e9;
/// Unpacking is assumed to take this fraction of the time to receive an object.
constexpr double guessed_share_of_unpacking = 0.2;
/// More ranks than this are not expected to read or write a file any faster.
constexpr int guessed_ranks_for_a_disk = 2;

bool works_on_files(const TaskDeclaration& task) {
  return task.only_moves_fields || (task.role == Role::io && !task.outputs.empty());
}

}  // namespace

CostModel::CostModel(const Job& job, std::vector<Hardware> groups, Costs earlier)
    : job_(job), hardware_(std::move(groups)), costs_(std::move(earlier)) {
  for (int task = 0; task < job.tasks.size(); ++task) {
    const TaskGraph::Entry& entry = job.tasks[task];
    const bool is_file = works_on_files(entry.declaration);
    works_.push_back({is_file ? Work::Kind::file : Work::Kind::compute, entry.name});
    works_.push_back({Work::Kind::file, entry.name});
    if (entry.declaration.mobility != Mobility::when_loading) continue;
    for (int number = 0; number < std::ssize(job.ensemble.configurations); ++number) {
      if (entry.task->only_loads(job.ensemble.configurations[number]))
        loading_.insert({number, task});
    }
  }
  works_.push_back({Work::Kind::send});
  works_.push_back({Work::Kind::receive});
  works_.push_back({Work::Kind::fetch});
  works_.push_back({Work::Kind::unpack});
  for (int object = 0; object < std::ssize(job.plan.objects); ++object) {
    object_bytes_.push_back(streamed_bytes(job, object));
  }
  seen_.assign(hardware_.size(), std::vector<MeanCost>(works_.size()));
  rates_.assign(hardware_.size(), std::vector<double>(works_.size()));
  for (int activity = 0; activity < std::ssize(works_); ++activity) update_rates(activity);
}

int CostModel::activity_of(Item step) const {
  return 2 * job_.plan.steps[step.number].task + (only_loads(step) ? 1 : 0);
}

const TaskDeclaration& CostModel::task_of(int activity) const {
  return job_.tasks[activity / 2].declaration;
}

bool CostModel::only_loads(Item step) const {
  return loading_.contains({step.configuration, job_.plan.steps[step.number].task});
}

double CostModel::seconds_to_send(int object, int group) const {
  return object_bytes_[object] * rates_[group][sending()];
}

double CostModel::seconds_to_receive(int object, int group) const {
  return object_bytes_[object] * rates_[group][receiving()];
}

double CostModel::seconds_to_fetch(int object, int group) const {
  return object_bytes_[object] * rates_[group][fetching()];
}

double CostModel::seconds_to_unpack(int object, int group) const {
  return object_bytes_[object] * rates_[group][unpacking()];
}

double CostModel::seconds(const Order& order) const {
  if (order.action == Order::Action::fetch) return 0;
  return amount_of(order) * rates_[order.group][activity_of(order)];
}

void CostModel::learn(const Order& order, double seconds) {
  if (order.action == Order::Action::fetch) return;
  add_sample(activity_of(order), order.group, amount_of(order), seconds);
}

void CostModel::learn_fetching(int object, int group, double seconds) {
  add_sample(fetching(), group, object_bytes_[object], seconds);
}

void CostModel::add_sample(int activity, int group, double amount, double seconds) {
  if (amount == 0) return;
  seen_[group][activity].add(amount, seconds);
  costs_.measured[works_[activity]][hardware_[group]].add(amount, seconds);
  update_rates(activity);
  if (activity != receiving()) return;
  for (const int similar : {sending(), fetching(), unpacking()}) update_rates(similar);
}

int CostModel::activity_of(const Order& order) const {
  if (order.action == Order::Action::run) return activity_of(order.item);
  if (order.sends()) return sending();
  return order.action == Order::Action::unpack ? unpacking() : receiving();
}

double CostModel::amount_of(const Order& order) const {
  return order.action == Order::Action::run ? 1 : object_bytes_[order.item.number];
}

/// A solver receives links before it moves anything else, so other transfers are guessed from that.
double CostModel::rate_on(const Hardware& hardware, int activity) const {
  if (const std::optional<double> rate = costs_.rate(works_[activity], hardware)) return *rate;
  if (activity < activities() || activity == receiving()) return first_guess(activity, hardware);
  const double share = activity == unpacking()  ? guessed_share_of_unpacking
                       : activity == fetching() ? 1 - guessed_share_of_unpacking
                                                : 1;
  return share * rate_on(hardware, receiving());
}

/// For work that no group has done yet. A solve is taken to be long, so that it goes to a fast
/// group, and any other computation to be free, so that it is first tried where its inputs lie.
double CostModel::first_guess(int activity, const Hardware& hardware) const {
  if (activity >= activities()) return 1 / (guessed_stream_bytes_per_second * hardware.ranks);
  const TaskDeclaration& task = task_of(activity);
  const SiteIndex sites = volume(job_.ensemble.lattice);
  if (works_[activity].kind == Work::Kind::file) {
    const double bytes = task.file_bytes ? static_cast<double>(task.file_bytes(sites)) : 0;
    return bytes /
           (guessed_file_bytes_per_second * std::min(hardware.ranks, guessed_ranks_for_a_disk));
  }
  constexpr double core_seconds_per_site = 5e-3;  // a propagator of 500 iterations at Ls = 8
  if (task.role != Role::solve || task.outputs.empty()) return 0;
  return core_seconds_per_site * static_cast<double>(sites) / hardware.speed();
}

void CostModel::update_rates(int activity) {
  std::map<Hardware, double> by_hardware;
  for (std::size_t group = 0; group < hardware_.size(); ++group) {
    const Hardware& hardware = hardware_[group];
    const auto [entry, is_new] = by_hardware.try_emplace(hardware);
    if (is_new) entry->second = rate_on(hardware, activity);
    const MeanCost& own = seen_[group][activity];
    rates_[group][activity] = own.samples > 0 ? own.rate() : entry->second;
  }
}

}  // namespace modqcd

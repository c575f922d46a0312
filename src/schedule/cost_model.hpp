#pragma once

#include <set>
#include <vector>

#include "schedule/costs.hpp"
#include "schedule/job.hpp"
#include "schedule/order.hpp"

namespace modqcd {

/// Estimates how long each order of one job takes in each of its groups. It starts from the costs
/// of earlier runs, and learns from this one. A group's own timings take precedence over those of
/// similar hardware.
class CostModel {
 public:
  /// The job must outlive it. `groups` gives the hardware of each.
  CostModel(const Job& job, std::vector<Hardware> groups, Costs earlier = {});

  /// Steps that cost alike share an *activity*: those of one task that compute, or those that load.
  [[nodiscard]] int activity_of(Item step) const;
  [[nodiscard]] int activities() const { return 2 * job_.tasks.size(); }
  [[nodiscard]] const TaskDeclaration& task_of(int activity) const;
  [[nodiscard]] const Work& work_of(int activity) const { return works_[activity]; }
  [[nodiscard]] bool only_loads(Item step) const;

  /// The time that one step of this activity takes in the group.
  [[nodiscard]] double seconds(int activity, int group) const { return rates_[group][activity]; }
  [[nodiscard]] double seconds_to_send(int object, int group) const;
  [[nodiscard]] double seconds_to_receive(int object, int group) const;
  /// The time for the object to arrive in the background.
  [[nodiscard]] double seconds_to_fetch(int object, int group) const;
  [[nodiscard]] double seconds_to_unpack(int object, int group) const;
  /// For how long the order keeps its group busy, if all that it unpacks has arrived.
  [[nodiscard]] double seconds(const Order& order) const;

  void learn(const Order& order, double seconds);
  /// From the time that an object took to arrive in the background.
  void learn_fetching(int object, int group, double seconds);

  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] const Hardware& hardware(int group) const { return hardware_[group]; }
  /// The earlier costs, together with all timings of this run.
  [[nodiscard]] const Costs& costs() const { return costs_; }

 private:
  // The transfers follow the activities of steps in the same tables.
  [[nodiscard]] int sending() const { return activities(); }
  [[nodiscard]] int receiving() const { return activities() + 1; }
  [[nodiscard]] int fetching() const { return activities() + 2; }
  [[nodiscard]] int unpacking() const { return activities() + 3; }
  [[nodiscard]] int activity_of(const Order& order) const;
  [[nodiscard]] double amount_of(const Order& order) const;

  void add_sample(int activity, int group, double amount, double seconds);
  [[nodiscard]] double rate_on(const Hardware& hardware, int activity) const;
  [[nodiscard]] double first_guess(int activity, const Hardware& hardware) const;
  void update_rates(int activity);

  const Job& job_;
  std::vector<Hardware> hardware_;
  Costs costs_;
  std::vector<Work> works_;                  ///< by activity
  std::set<Item> loading_;                   ///< tasks that only load, with their configurations
  std::vector<double> object_bytes_;         ///< on the whole lattice
  std::vector<std::vector<MeanCost>> seen_;  ///< by group and activity
  std::vector<std::vector<double>> rates_;   ///< the same
};

}  // namespace modqcd

#pragma once

#include <map>
#include <stop_token>
#include <utility>
#include <vector>

#include "tasks/job.hpp"
#include "tasks/layout.hpp"
#include "tasks/messages.hpp"
#include "tasks/progress.hpp"
#include "tasks/scheduler.hpp"

namespace modqcd {

/// Carries the scheduler's orders to the groups and their reports back, and gathers the results. It
/// has a thread of its own, so that it answers at once whatever its own group is doing.
class Coordinator {
 public:
  Coordinator(const Job& job, const Layout& layout, Mailboxes& mail, Progress& progress,
              const SchedulerLimits& limits);

  /// Returns once it has dismissed all groups, or when asked to stop.
  void run(const std::stop_token& stop);

 private:
  void issue(const Order& order);
  void take_report(comm::GroupIndex group, Report report);

  const Job& job_;
  const Layout& layout_;
  Mailboxes& mail_;
  Progress& progress_;
  Scheduler scheduler_;
  std::vector<Order> orders_;  ///< the latest of each group
  /// By configuration, and then by task and index: the order of the rows in the file.
  std::map<int, std::map<std::pair<int, int>, StepResults>> results_;
};

}  // namespace modqcd

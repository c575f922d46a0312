#pragma once

#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <vector>

#include "campaign/result_store.hpp"
#include "run/background_queue.hpp"
#include "run/layout.hpp"
#include "run/messages.hpp"
#include "run/progress.hpp"
#include "schedule/job.hpp"
#include "schedule/scheduler.hpp"
#include "schedule/tail.hpp"

namespace modqcd {

/// Carries the scheduler's orders to the groups and their reports back, and has the results
/// written. It runs on a thread of its own, so that it answers at once whatever its own group is
/// doing, and writes on another, so that it never waits for a disk.
class Coordinator {
 public:
  struct Settings {
    SchedulerLimits limits;
    std::vector<Hardware> hardware;  ///< by group
    std::optional<double> longest_tail_seconds;
    bool is_quiet = false;
  };

  /// Takes the job's directory and finds what is left to do there. Throws an InputError if it
  /// cannot.
  Coordinator(const Job& job, const Layout& layout, const Settings& settings);

  /// Returns once it has dismissed all groups, or at once when `abandon` is requested.
  void run(Mailboxes& mail, const std::vector<std::string>& descriptions,
           const std::stop_token& abandon);

 private:
  [[nodiscard]] std::vector<WorkLeft> survey();
  [[nodiscard]] StepSelection steps_left() const;
  [[nodiscard]] bool is_any_group_busy() const;
  void issue_orders(Mailboxes& mail);
  void dismiss_groups(Mailboxes& mail, const RunSummary& summary) const;
  /// Handles a group's report if one has come, and says whether it did.
  bool take_report(Mailboxes& mail);
  void keep_results(Item step, StepResults results);
  void consider_tail();
  void save_measurements();
  void save_costs();
  void end_configuration(const EndedConfiguration& configuration);

  const Job& job_;
  const Layout& layout_;
  ResultStore store_;
  DirectoryLock lock_;
  std::vector<WorkLeft> work_;  ///< by configuration, as it was at the start
  Progress progress_;
  CostModel costs_;
  Costs overheads_;      ///< costs that only `plan` uses: the start, and the sizes of results
  MeanCost publishing_;  ///< only the writer touches it
  Scheduler scheduler_;
  Tail tail_;
  std::optional<double> longest_tail_seconds_;
  bool may_offer_stop_ = false;
  Stopwatch since_costs_saved_;
  std::vector<std::optional<Order>> orders_;  ///< by group
  std::map<int, FinishedSteps> unsaved_;      ///< by configuration
  std::set<int> with_unsaved_measurements_;
  bool is_stopping_ = false;
  BackgroundQueue writer_;  ///< last, since its chores use the members above
};

}  // namespace modqcd

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "campaign/result_store.hpp"
#include "run/layout.hpp"
#include "run/messages.hpp"
#include "run/timeline.hpp"
#include "schedule/job.hpp"

namespace modqcd {

/// Tells the user how the job is going, and keeps each group's account of time.
class Progress {
 public:
  /// `work` is by configuration. If `is_quiet`, only what goes wrong is printed.
  Progress(const Job& job, const Layout& layout, const std::vector<WorkLeft>& work, bool is_quiet);

  /// `descriptions` says for each group what it runs on.
  void print_opening(const std::vector<std::string>& descriptions) const;
  void order_ended(const Order& order, const Report& report);
  void steps_abandoned(const std::vector<int>& steps);
  /// These two come from the thread that writes.
  void saved(int configuration, double seconds);
  void published(int configuration, double seconds);

  [[nodiscard]] RunSummary summary(bool was_stopped) const;
  void print_closing(const RunSummary& summary) const;

 private:
  struct Account {
    PerRole<double> working;
    double sending = 0;
    double receiving = 0;
    double in_solves = 0;
    double in_sequence = 0;
    std::optional<double> first_solve_start;
    double last_solve_end = 0;
    std::optional<double> first_order_start;
    double last_order_end = 0;
  };

  void print(const std::string& line) const;
  [[nodiscard]] const std::string& counted_as(int step) const;
  void step_ended(const Order& order, const Report& report);

  const Job& job_;
  const Layout& layout_;
  bool is_quiet_;
  io::ResultDirectory directory_;
  Timeline timeline_;
  Stopwatch stopwatch_;
  std::vector<Account> accounts_;
  std::map<std::string, std::int64_t> left_;  ///< by what the steps are counted as
  std::vector<std::string> skips_;
  int finished_ = 0;  ///< configurations
};

}  // namespace modqcd

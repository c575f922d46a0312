#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "tasks/job.hpp"
#include "tasks/layout.hpp"
#include "tasks/messages.hpp"

namespace modqcd {

/// Tells the user how the job is going, and keeps each group's account of time.
class Progress {
 public:
  Progress(const Job& job, const Layout& layout);

  /// `descriptions` says for each group what it runs on.
  void print_opening(const std::vector<std::string>& descriptions) const;
  void order_ended(const Order& order, const Report& report);
  void steps_abandoned(const std::vector<int>& steps);
  void print_closing() const;

  [[nodiscard]] bool has_skipped() const { return !skips_.empty(); }

 private:
  struct Account {
    PerRole<double> working;
    double sending = 0;
    double receiving = 0;
  };

  [[nodiscard]] const std::string& counted_as(int step) const;
  void step_ended(const Order& order, const Report& report);

  const Job& job_;
  const Layout& layout_;
  Stopwatch stopwatch_;
  std::vector<Account> accounts_;
  std::map<std::string, std::int64_t> left_;  ///< by what the steps are counted as
  std::vector<std::string> skips_;
  int published_ = 0;
};

}  // namespace modqcd

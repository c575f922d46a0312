#include "tasks/progress.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/log.hpp"
#include "tasks/result_directory.hpp"

namespace modqcd {

Progress::Progress(const Job& job, const Layout& layout)
    : job_(job), layout_(layout), accounts_(layout.roles.size()) {
  for (int step = 0; step < std::ssize(job.plan.steps); ++step) {
    if (!counted_as(step).empty())
      left_[counted_as(step)] += std::ssize(job.ensemble.configurations);
  }
}

void Progress::print_opening(const std::vector<std::string>& descriptions) const {
  std::string totals;
  for (const auto& [what, count] : left_) totals += fmt::format(", {}: {}", what, count);
  log::info(fmt::format("modqcd {}: lattice {}, configurations: {}{}", MODQCD_VERSION,
                        to_string(job_.ensemble.lattice), job_.ensemble.configurations.size(),
                        totals));
  for (int group = 0; group < layout_.groups.count(); ++group) {
    log::info(fmt::format("{} ({}): {}", layout_.groups[group].name,
                          to_string(layout_.roles[group]), descriptions[group]));
  }
  for (const std::string& note : job_.notes) log::note(note);
}

void Progress::order_ended(const Order& order, const Report& report) {
  Account& account = accounts_[order.group];
  switch (order.action) {
    case Order::Action::run:
      account.working[job_.plan.steps[order.item.number].role] += report.seconds;
      step_ended(order, report);
      break;
    case Order::Action::send:
      account.sending += report.seconds;
      break;
    case Order::Action::receive:
      account.receiving += report.seconds;
      break;
    case Order::Action::publish:
      account.working[Role::io] += report.seconds;
      ++published_;
      log::info("wrote " + result_path(job_, order.item.configuration).string());
      break;
  }
}

void Progress::step_ended(const Order& order, const Report& report) {
  if (report.skipped_because) {
    skips_.push_back(*report.skipped_because);
    log::warning("skipped: " + skips_.back());
  } else if (const std::string& what = counted_as(order.item.number); !what.empty()) {
    log::info(fmt::format("{}: {}: {}, {:.2f} s; {} left", layout_.groups[order.group].name,
                          job_.ensemble.configurations[order.item.configuration].name,
                          report.progress, report.seconds, --left_[what]));
  }
}

void Progress::steps_abandoned(const std::vector<int>& steps) {
  for (const int step : steps) {
    if (!counted_as(step).empty()) --left_[counted_as(step)];
  }
}

void Progress::print_closing() const {
  const double elapsed = stopwatch_.seconds();
  log::info(fmt::format("\n{:<12}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}", "seconds", "solve",
                        "contract", "io", "send", "receive", "waiting", "busy"));
  for (int group = 0; group < layout_.groups.count(); ++group) {
    const Account& account = accounts_[group];
    double busy = account.sending + account.receiving;
    for (const Role role : all_roles) busy += account.working[role];
    log::info(fmt::format("{:<12}{:10.2f}{:10.2f}{:10.2f}{:10.2f}{:10.2f}{:10.2f}{:9.0f}%",
                          layout_.groups[group].name, account.working[Role::solve],
                          account.working[Role::contract], account.working[Role::io],
                          account.sending, account.receiving, std::max(0.0, elapsed - busy),
                          100 * busy / elapsed));
  }
  log::info(fmt::format("\nfinished {} of {} configurations in {:.2f} s; results are in {}",
                        published_, job_.ensemble.configurations.size(), elapsed,
                        job_.directory.string()));
  if (skips_.empty()) return;
  std::string list;
  for (const std::string& reason : skips_) list += "\n  " + reason;
  log::error("on_failure = \"skip\" left configurations without a result file:" + list);
}

const std::string& Progress::counted_as(int step) const {
  return job_.tasks[job_.plan.steps[step].task].declaration.counted_as;
}

}  // namespace modqcd

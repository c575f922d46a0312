#include "run/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "base/log.hpp"
#include "comm/launch/stop_request.hpp"

namespace modqcd {

Progress::Progress(const Job& job, const Layout& layout, const std::vector<WorkLeft>& work,
                   bool is_quiet)
    : job_(job),
      layout_(layout),
      is_quiet_(is_quiet),
      directory_(job.directory),
      timeline_(directory_, layout),
      accounts_(layout.roles.size()) {
  for (const WorkLeft& left : work) {
    if (left.is_published) ++finished_;
    for (const auto& [what, count] : count_steps(job, left.steps)) left_[what] += count;
  }
  std::error_code harmless;
  std::filesystem::remove(directory_.skip_list(), harmless);
}

void Progress::print_opening(const std::vector<std::string>& descriptions) const {
  print(fmt::format("modqcd {} on a {} lattice", MODQCD_VERSION, to_string(job_.ensemble.lattice)));
  for (int group = 0; group < layout_.groups.count(); ++group) {
    print(fmt::format("{} ({}): {}", layout_.groups[group].name, to_string(layout_.roles[group]),
                      descriptions[group]));
  }
  const auto configurations = std::ssize(job_.ensemble.configurations);
  std::string line =
      fmt::format("to do: {} of {} configurations", configurations - finished_, configurations);
  for (const auto& [what, count] : count_steps(job_)) {
    line += fmt::format(", {} of {} {}", left_.at(what), count * configurations, what);
  }
  print(line);
  for (const std::string& note : job_.notes) log::note(note);
  for (const std::string& warning : job_.warnings) log::warning(warning);
}

void Progress::order_ended(const Order& order, const Report& report) {
  Account& account = accounts_[order.group];
  account.last_order_end = stopwatch_.seconds();
  if (!account.first_order_start)
    account.first_order_start = account.last_order_end - report.seconds;
  if (order.action == Order::Action::run) {
    const Plan::Unit& unit = job_.plan.units[job_.plan.steps[order.item.number].unit];
    const Role role = unit.role;
    account.working[role] += report.seconds;
    if (unit.runs_in_sequence) account.in_sequence += report.seconds;
    timeline_.add(order.group, role == Role::io ? "read" : name_of(role), report.seconds,
                  step_name(job_, order.item));
    step_ended(order, report);
    return;
  }
  const bool is_send = order.sends();
  (is_send ? account.sending : account.receiving) += report.seconds;
  if (order.action == Order::Action::fetch) return;  // its unpacking gets the line
  const Item maker{order.item.configuration, job_.plan.objects[order.item.number].producer};
  timeline_.add(order.group, is_send ? "send" : "receive", report.seconds, step_name(job_, maker));
}

void Progress::step_ended(const Order& order, const Report& report) {
  if (report.skipped_because) {
    skips_.push_back(*report.skipped_because);
    log::warning("skipped: " + skips_.back());
    std::ofstream(directory_.skip_list(), std::ios::app) << skips_.back() << '\n';
    return;
  }
  const std::string& what = counted_as(order.item.number);
  if (what.empty() || report.was_interrupted || report.was_paused) return;
  print(fmt::format("{}: {}: {}, {:.2f} s; {} left", layout_.groups[order.group].name,
                    job_.ensemble.configurations[order.item.configuration].name, report.progress,
                    report.seconds_before_pauses + report.seconds, --left_[what]));
  if (job_.plan.steps[order.item.number].role != Role::solve) return;
  Account& account = accounts_[order.group];
  account.in_solves += report.seconds;
  account.last_solve_end = stopwatch_.seconds();
  if (!account.first_solve_start)
    account.first_solve_start = account.last_solve_end - report.seconds;
}

void Progress::steps_abandoned(const std::vector<int>& steps) {
  for (const int step : steps) {
    if (!counted_as(step).empty()) --left_[counted_as(step)];
  }
}

void Progress::saved(int configuration, double seconds) {
  timeline_.add(layout_.coordinator, "write", seconds,
                "a piece of " + job_.ensemble.configurations[configuration].name);
}

void Progress::published(int configuration, double seconds) {
  const Configuration& published = job_.ensemble.configurations[configuration];
  timeline_.add(layout_.coordinator, "write", seconds, published.name);
  ++finished_;
  print("wrote " + directory_.result(published.name).string());
}

RunSummary Progress::summary(bool was_stopped) const {
  double in_solves = 0;
  double span = 0;
  for (const Account& account : accounts_) {
    in_solves += account.in_solves;
    span += account.last_solve_end - account.first_solve_start.value_or(0);
  }
  RunSummary summary{ExitStatus::done, stopwatch_.seconds(), span > 0 ? in_solves / span : 0};
  for (const Account& account : accounts_) {
    if (account.in_sequence == 0) continue;
    summary.evolving_seconds += account.in_sequence;
    summary.chain_seconds += account.last_order_end - account.first_order_start.value_or(0);
  }
  if (!skips_.empty()) summary.status = ExitStatus::failed;
  if (was_stopped) summary.status = ExitStatus::stopped_early;
  return summary;
}

void Progress::print_closing(const RunSummary& summary) const {
  const double elapsed = stopwatch_.seconds();
  std::vector<Role> roles = roles_in(job_);
  std::ranges::reverse(roles);
  std::string heading;
  for (const Role role : roles) heading += fmt::format("{:>10}", name_of(role));
  print(fmt::format("\n{:<12}{}{:>10}{:>10}{:>10}{:>10}", "seconds", heading, "send", "receive",
                    "waiting", "busy"));
  for (int group = 0; group < layout_.groups.count(); ++group) {
    const Account& account = accounts_[group];
    double busy = account.sending + account.receiving;
    std::string working;
    for (const Role role : roles) {
      busy += account.working[role];
      working += fmt::format("{:10.2f}", account.working[role]);
    }
    print(fmt::format("{:<12}{}{:10.2f}{:10.2f}{:10.2f}{:9.0f}%", layout_.groups[group].name,
                      working, account.sending, account.receiving, std::max(0.0, elapsed - busy),
                      100 * busy / elapsed));
  }
  print(fmt::format("\n{} of {} configurations are finished after {:.2f} s; results are in {}",
                    finished_, job_.ensemble.configurations.size(), elapsed,
                    job_.directory.string()));
  if (summary.status == ExitStatus::stopped_early) {
    if (comm::stop_cause() == comm::StopCause::silent_rank) return;  // which has been reported
    log::note("stopped early on request; run the job again to resume");
  } else if (!skips_.empty()) {
    std::string list;
    for (const std::string& reason : skips_) list += "\n  " + reason;
    log::error("on_failure = \"skip\" left configurations unfinished:" + list);
  }
}

void Progress::print(const std::string& line) const {
  if (!is_quiet_) log::info(line);
}

const std::string& Progress::counted_as(int step) const {
  return job_.tasks[job_.plan.steps[step].task].declaration.counted_as;
}

}  // namespace modqcd

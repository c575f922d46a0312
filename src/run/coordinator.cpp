#include "run/coordinator.hpp"

#include <algorithm>
#include <utility>

#include "comm/backoff.hpp"
#include "comm/launch/stop_request.hpp"

namespace modqcd {
namespace {

/// A disk that falls this far behind holds the job up, rather than fill the memory.
constexpr std::size_t queued_writes = 8;

/// The report of an interrupted step can overtake the heartbeat's message that says why.
void await_stop_cause() {
  constexpr double longest_seconds = 2;
  const Stopwatch waited;
  comm::Backoff backoff(comm::Backoff::Thread::background);
  while (!comm::is_stop_requested() && waited.seconds() < longest_seconds) backoff.pause();
}

}  // namespace

Coordinator::Coordinator(const Job& job, const Layout& layout, const SchedulerLimits& limits,
                         bool is_quiet)
    : job_(job),
      store_(job),
      lock_(store_.directory()),
      work_(survey()),
      progress_(job, layout, work_, is_quiet),
      scheduler_(
          job.plan, layout.roles, static_cast<int>(work_.size()), limits,
          [this](int configuration) { return work_[configuration].steps; },
          std::max(job.ensemble.chains, 1)),
      orders_(layout.roles.size()),
      writer_(queued_writes) {}

void Coordinator::run(Mailboxes& mail, const std::vector<std::string>& descriptions,
                      const std::stop_token& abandon) {
  progress_.print_opening(descriptions);
  const auto take_reports_until = [&](const auto& is_over) {
    comm::Backoff backoff(comm::Backoff::Thread::background);
    while (!abandon.stop_requested()) {
      const bool has_news = take_report(mail);
      is_stopping_ = is_stopping_ || comm::is_stop_requested();
      // What ends while the disk is busy goes into one piece.
      if (writer_.is_idle()) save_measurements();
      if (is_over(has_news)) return true;
      backoff.pause();
    }
    save_measurements();
    return false;
  };

  issue_orders(mail);
  while (!scheduler_.is_done() && !is_stopping_) {
    if (!is_any_group_busy()) throw Error("the scheduler has work left that no group can start");
    if (!take_reports_until([&](bool has_news) { return has_news || is_stopping_; })) return;
    issue_orders(mail);
  }

  const bool was_stopped = !scheduler_.is_done();
  if (was_stopped) {
    // The dismissal interrupts the solves. Steps that end first are kept.
    dismiss_groups(mail, progress_.summary(was_stopped));
    if (!take_reports_until([&](bool /*has_news*/) { return !is_any_group_busy(); })) return;
    await_stop_cause();
  }
  save_measurements();
  writer_.drain();
  const RunSummary summary = progress_.summary(was_stopped);
  progress_.print_closing(summary);
  if (!was_stopped) dismiss_groups(mail, summary);
}

std::vector<WorkLeft> Coordinator::survey() {
  std::vector<WorkLeft> work;
  for (int configuration = 0; configuration < std::ssize(job_.ensemble.configurations);
       ++configuration) {
    work.push_back(store_.survey(configuration));
  }
  store_.check_before_run(work);
  if (job_.generation) store_.chains().claim_folders();
  return work;
}

bool Coordinator::is_any_group_busy() const {
  return std::any_of(orders_.begin(), orders_.end(),
                     [](const auto& order) { return order.has_value(); });
}

void Coordinator::issue_orders(Mailboxes& mail) {
  const std::vector<Order> orders = scheduler_.next_orders();
  for (const Order& order : orders) {
    if (is_stopping_) break;
    orders_[order.group] = order;
    mail.instructions.send(order.group, encode(order));
  }
  for (const EndedConfiguration& ended : scheduler_.take_ended()) end_configuration(ended);
}

void Coordinator::dismiss_groups(Mailboxes& mail, const RunSummary& summary) const {
  for (int group = 0; group < std::ssize(orders_); ++group)
    mail.instructions.send(group, encode(summary));
}

bool Coordinator::take_report(Mailboxes& mail) {
  const auto message = mail.reports.poll();
  if (!message) return false;
  Report report = decode_report(message->text);
  const Order order = std::exchange(orders_[message->from], {}).value();
  progress_.order_ended(order, report);
  is_stopping_ = is_stopping_ || report.was_interrupted;
  if (report.skipped_because) {
    progress_.steps_abandoned(scheduler_.failed(order.group));
  } else if (!report.was_interrupted) {
    if (order.action == Order::Action::run) keep_results(order.item, std::move(report.results));
    scheduler_.succeeded(order.group);
  }
  return true;
}

/// Only a measurement is worth a write. Other results, such as a solve's record, go with the next.
void Coordinator::keep_results(Item step, StepResults results) {
  if (job_.plan.steps[step.number].role == Role::hmc) {
    // Queued now, a history reaches the disk before any result on its last configuration.
    writer_.add([this, step, rows = std::move(results.rows)] {
      store_.chains().extend(job_.ensemble.configurations[step.configuration], rows);
    });
    return;
  }
  store_.check_step(step, results);
  const TaskDeclaration& task = job_.tasks[job_.plan.steps[step.number].task].declaration;
  if (!task.is_measurement && results.rows.empty() && results.labels.empty()) return;
  const int configuration = step.configuration;
  unsaved_[configuration][step.number] = std::move(results);
  if (task.is_measurement && !task.shares_outputs) with_unsaved_measurements_.insert(configuration);
}

void Coordinator::save_measurements() {
  for (const int number : std::exchange(with_unsaved_measurements_, {})) {
    writer_.add([this, number, steps = std::exchange(unsaved_[number], {})]() mutable {
      const Stopwatch stopwatch;
      store_.save(number, std::move(steps));
      progress_.saved(number, stopwatch.seconds());
    });
  }
}

void Coordinator::end_configuration(const EndedConfiguration& configuration) {
  const int number = configuration.number;
  save_measurements();
  FinishedSteps steps = std::move(unsaved_[number]);
  unsaved_.erase(number);
  if (work_[number].is_published) {
    writer_.add([this, number] { store_.remove_pieces(number); });
  } else if (configuration.is_complete) {
    writer_.add([this, number, steps = std::move(steps)]() mutable {
      const Stopwatch stopwatch;
      store_.publish(number, std::move(steps));
      progress_.published(number, stopwatch.seconds());
    });
  }
}

}  // namespace modqcd

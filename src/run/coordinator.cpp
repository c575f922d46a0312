#include "run/coordinator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "comm/backoff.hpp"
#include "comm/launch/stop_request.hpp"
#include "run/cost_file.hpp"

namespace modqcd {
namespace {

/// A disk that falls this far behind holds the job up, rather than fill the memory.
constexpr std::size_t queued_writes = 8;

/// Costs are saved during the run, so that they survive if the job is killed.
constexpr double seconds_between_saving_costs = 60;

/// A shorter tail is not worth another wait in the batch system's queue.
constexpr double long_tail_seconds = 600;

const Stopwatch since_program_start;

/// The report of an interrupted step can overtake the heartbeat's message that says why.
void await_stop_cause() {
  constexpr double longest_seconds = 2;
  const Stopwatch waited;
  comm::Backoff backoff(comm::Backoff::Thread::background);
  while (!comm::is_stop_requested() && waited.seconds() < longest_seconds) backoff.pause();
}

}  // namespace

Coordinator::Coordinator(const Job& job, const Layout& layout, const Settings& settings)
    : job_(job),
      layout_(layout),
      store_(job),
      lock_(store_.directory()),
      work_(survey()),
      progress_(job, layout, work_, settings.is_quiet),
      costs_(job, settings.hardware,
             read_costs(store_.directory().costs(), job.ensemble.lattice).value_or(Costs{})),
      scheduler_(job.plan, layout.roles, static_cast<int>(work_.size()), settings.limits,
                 steps_left(), std::max(job.ensemble.chains, 1),
                 job.placement == Placement::by_cost ? &costs_ : nullptr),
      tail_(costs_, static_cast<int>(work_.size()), steps_left()),
      longest_tail_seconds_(settings.longest_tail_seconds),
      may_offer_stop_(std::ranges::any_of(settings.hardware, &Hardware::is_gpu)),
      orders_(layout.roles.size()),
      writer_(queued_writes) {}

void Coordinator::run(Mailboxes& mail, const std::vector<std::string>& descriptions,
                      const std::stop_token& abandon) {
  overheads_.measured[{Work::Kind::start}][{}].add(1, since_program_start.seconds());
  progress_.print_opening(descriptions);
  const auto take_reports_until = [&](const auto& is_over) {
    comm::Backoff backoff(comm::Backoff::Thread::background);
    while (!abandon.stop_requested()) {
      const bool has_news = take_report(mail);
      is_stopping_ = is_stopping_ || comm::is_stop_requested();
      // The results of all steps that end while the writer is busy are saved together, as one
      // piece.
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
  save_costs();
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

StepSelection Coordinator::steps_left() const {
  return [this](int configuration) { return work_[configuration].steps; };
}

bool Coordinator::is_any_group_busy() const {
  return std::any_of(orders_.begin(), orders_.end(),
                     [](const auto& order) { return order.has_value(); });
}

void Coordinator::issue_orders(Mailboxes& mail) {
  const std::vector<Order> orders = scheduler_.next_orders(since_program_start.seconds());
  for (const Order& order : orders) {
    if (is_stopping_) break;
    orders_[order.group] = order;
    mail.instructions.send(order.group, encode(order));
  }
  for (const int group : scheduler_.take_groups_to_pause()) {
    if (!is_stopping_) mail.instructions.send(group, encode(Pause::asked));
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
  if (report.was_paused) {
    scheduler_.paused(order.group);
  } else if (report.skipped_because) {
    const std::vector<int> abandoned = scheduler_.failed(order.group);
    progress_.steps_abandoned(abandoned);
    for (const int step : abandoned) tail_.step_ended({order.item.configuration, step});
  } else if (!report.was_interrupted) {
    costs_.learn(order, report.seconds_before_pauses + report.seconds - report.seconds_waiting);
    if (order.action == Order::Action::unpack)
      costs_.learn_fetching(order.item.number, order.group, report.seconds_fetching);
    if (order.action == Order::Action::run) {
      const std::string& task = job_.tasks[job_.plan.steps[order.item.number].task].name;
      overheads_.result_bytes[task] = report.result_bytes;
      keep_results(order.item, std::move(report.results));
      tail_.step_ended(order.item);
    }
    scheduler_.succeeded(order.group);
  }
  if (since_costs_saved_.seconds() > seconds_between_saving_costs) save_costs();
  consider_tail();
  return true;
}

void Coordinator::consider_tail() {
  if (!tail_.has_begun() || is_stopping_) return;
  const double seconds = tail_.seconds(layout_.roles);
  const auto tell = [&](std::string_view advice) {
    log::note(fmt::format("all solves are done, and about {:.0f} s of other work are left; {}",
                          seconds, advice));
  };
  if (longest_tail_seconds_ && seconds > *longest_tail_seconds_) {
    tell("stopping, so that a job without GPUs can finish it");
    comm::stop_for(comm::StopCause::request);
    is_stopping_ = true;
  } else if (seconds > long_tail_seconds && std::exchange(may_offer_stop_, false)) {
    tell("to free the GPUs, send SIGUSR1 and finish in a job without them, as --longest-tail does");
  }
}

/// Only a measurement is worth a write. Other results, such as a solve's record, go with the next.
void Coordinator::keep_results(Item step, StepResults results) {
  if (job_.plan.steps[step.number].role == Role::hmc) {
    // The chain's history is queued at once, so that it reaches the disk before any result on the
    // configuration that this step has made.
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

/// A run that has done nothing leaves the file as it is.
void Coordinator::save_costs() {
  since_costs_saved_ = {};
  if (overheads_.result_bytes.empty()) return;
  Costs costs = overheads_;
  costs.fill_in(costs_.costs());
  writer_.add([this, costs = std::move(costs)]() mutable {
    if (publishing_.samples > 0) costs.measured[{Work::Kind::publish}][{}] = publishing_;
    write_costs(costs, store_.directory(), job_.ensemble.lattice);
  });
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
      publishing_.add(1, stopwatch.seconds());
      progress_.published(number, stopwatch.seconds());
    });
  }
}

}  // namespace modqcd

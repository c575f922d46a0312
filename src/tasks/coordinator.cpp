#include "tasks/coordinator.hpp"

#include "comm/backoff.hpp"
#include "tasks/result_directory.hpp"

namespace modqcd {

Coordinator::Coordinator(const Job& job, const Layout& layout, Mailboxes& mail, Progress& progress,
                         const SchedulerLimits& limits)
    : job_(job),
      layout_(layout),
      mail_(mail),
      progress_(progress),
      scheduler_(job.plan, layout.roles, static_cast<int>(job.ensemble.configurations.size()),
                 limits),
      orders_(layout.roles.size()) {}

void Coordinator::run(const std::stop_token& stop) {
  int busy_groups = 0;
  while (true) {
    for (const Order& order : scheduler_.next_orders()) {
      issue(order);
      ++busy_groups;
    }
    if (scheduler_.is_done()) break;
    if (busy_groups == 0) throw Error("the scheduler has work left that no group can start");

    comm::Backoff backoff(comm::Backoff::Thread::background);
    std::optional<comm::ControlMessage> message;
    while (!(message = mail_.reports.poll())) {
      if (stop.stop_requested()) return;
      backoff.pause();
    }
    --busy_groups;
    take_report(message->from, decode_report(message->text));
  }
  progress_.print_closing();
  const Dismissal dismissal{progress_.has_skipped() ? ExitStatus::failed : ExitStatus::done};
  for (int group = 0; group < layout_.groups.count(); ++group) {
    mail_.instructions.send(group, encode(dismissal));
  }
}

void Coordinator::issue(const Order& order) {
  orders_[order.group] = order;
  Assignment assignment{order};
  if (order.action == Order::Action::publish) {
    for (const auto& entry : results_[order.item.configuration]) {
      append_results(entry.second, assignment.to_publish);
    }
    // With it go the results of earlier configurations that were skipped.
    results_.erase(results_.begin(), results_.upper_bound(order.item.configuration));
  }
  mail_.instructions.send(order.group, encode(std::move(assignment)));
}

void Coordinator::take_report(comm::GroupIndex group, Report report) {
  const Order& order = orders_[group];
  progress_.order_ended(order, report);
  if (report.skipped_because) {
    record_skip(job_, *report.skipped_because);
    progress_.steps_abandoned(scheduler_.failed(group));
    return;
  }
  if (order.action == Order::Action::run) {
    const Plan::Step& step = job_.plan.steps[order.item.number];
    results_[order.item.configuration][{step.task, step.index}] = std::move(report.results);
  }
  scheduler_.succeeded(group);
}

}  // namespace modqcd

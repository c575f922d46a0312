#include "tasks/run_job.hpp"

#include <fmt/core.h>

#include <exception>
#include <thread>

#include "comm/streams.hpp"
#include "tasks/coordinator.hpp"
#include "tasks/result_directory.hpp"
#include "tasks/worker.hpp"

namespace modqcd {
namespace {

/// Lets the groups end by themselves, which is quieter than the abort that would follow.
void announce_failure(const std::exception& error, const Layout& layout, Mailboxes& mail) {
  for (int group = 0; group < layout.groups.count(); ++group) {
    mail.instructions.send(group, encode(comm::Failure::from(error)));
  }
}

}  // namespace

ExitStatus run_job(const Job& job, const Layout& layout, const std::string& back_end) {
  const comm::Groups& groups = layout.groups;
  groups.world().agree([&] {
    if (layout.is_coordinator()) prepare_result_directory(job);
  });
  const int ranks = groups.own().size();
  const auto descriptions = groups.gather_from_leaders(
      fmt::format("{} rank{}, -geom {}, {}", ranks, ranks == 1 ? "" : "s",
                  to_string(layout.lattice.decomposition.grid, " "), back_end));

  const SchedulerLimits limits = SchedulerLimits::for_groups(layout.roles);
  Mailboxes mail(groups);
  // A solve elsewhere may take hours, but no order waits for one: the streams need no deadline.
  comm::Streams streams(groups, {.fields_in_flight = limits.sends_in_flight});

  std::jthread coordinator;
  if (layout.is_coordinator()) {
    coordinator = std::jthread([&](const std::stop_token& stop) {
      try {
        Progress progress(job, layout);
        progress.print_opening(descriptions);
        Coordinator(job, layout, mail, progress, limits).run(stop);
      } catch (const std::exception& error) {
        announce_failure(error, layout, mail);
      }
    });
  }

  ExitStatus status{};
  try {
    status = Worker(job, layout, mail, streams).work();
  } catch (const std::exception& error) {
    if (layout.lattice.communicator.is_leader()) announce_failure(error, layout, mail);
    throw;
  }
  if (coordinator.joinable()) coordinator.join();
  streams.finish();
  mail.instructions.close();
  mail.reports.close();
  return status;
}

}  // namespace modqcd

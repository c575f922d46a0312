#include "run/run_job.hpp"

#include <fmt/format.h>

#include <exception>
#include <optional>
#include <thread>

#include "base/errors.hpp"
#include "comm/mpi_library.hpp"
#include "comm/streams/streams.hpp"
#include "fields/five_dim/halo_route.hpp"
#include "run/coordinator.hpp"
#include "run/node_resources.hpp"
#include "run/worker.hpp"

namespace modqcd {
namespace {

/// The coordinator calls MPI beside its rank's own work, and fields travel during solves.
void check_threads() {
  if (comm::mpi_allows_threads()) return;
  throw Error("a job needs MPI_THREAD_MULTIPLE; use a build of this MPI that provides it");
}

/// For each group: its ranks, its process grid, the route of halos between GPUs, and where each
/// rank runs.
std::vector<std::string> describe_groups(const Layout& layout, const Runtime& runtime) {
  const comm::Groups& groups = layout.groups;
  const int ranks = groups.own().size();
  std::string text = fmt::format("{} rank{}, -geom {}", ranks, ranks == 1 ? "" : "s",
                                 to_string(layout.lattice.decomposition.grid, " "));
  if (ranks > 1) {
    const HaloRoute route = choose_halo_route(groups.communicator());
    if (route != HaloRoute::host) text += fmt::format("\n  {}", describe(route));
  }
  const std::string own = fmt::format("\n  rank {} on {}: {}", groups.world().rank(),
                                      describe_place(runtime), runtime.description());
  for (const std::string& line : groups.communicator().all_gather_text(own)) text += line;
  return groups.gather_from_leaders(text);
}

/// Lets the groups end by themselves, which is quieter than the abort that would follow.
void announce_failure(const std::exception& error, const Layout& layout, Mailboxes& mail) {
  for (int group = 0; group < layout.groups.count(); ++group) {
    mail.instructions.send(group, encode(comm::Failure::from(error)));
  }
}

}  // namespace

RunSummary run_job(const Job& job, const Layout& layout, const Runtime& runtime,
                   Verbosity verbosity, std::optional<double> longest_tail_seconds) {
  layout.groups.world().agree(check_threads);
  const Coordinator::Settings settings{limits_that_fit(job, layout, runtime),
                                       hardware_of_groups(layout, runtime), longest_tail_seconds,
                                       verbosity == Verbosity::quiet};
  std::optional<Coordinator> coordinator;
  layout.groups.world().agree([&] {
    if (layout.is_coordinator()) coordinator.emplace(job, layout, settings);
  });
  const auto descriptions = describe_groups(layout, runtime);
  Mailboxes mail(layout.groups);
  comm::StreamOptions stream_options = job.streams;
  stream_options.fields_in_flight = settings.limits.sends_in_flight;
  if (!settings.limits.with_room_ahead.empty())
    stream_options.fields_in_flight += SendingAhead::most_under_way;
  comm::Streams streams(layout.groups, stream_options);

  std::exception_ptr coordinator_failure;
  std::jthread coordinator_thread;
  if (coordinator) {
    coordinator_thread = std::jthread([&](const std::stop_token& abandon) {
      try {
        coordinator->run(mail, descriptions, abandon);
      } catch (const std::exception& error) {
        coordinator_failure = std::current_exception();
        announce_failure(error, layout, mail);
      }
    });
  }

  RunSummary summary;
  try {
    summary = Worker(job, layout, mail, streams).work();
  } catch (const std::exception& error) {
    if (layout.lattice.communicator.is_leader()) announce_failure(error, layout, mail);
    throw;
  }
  if (coordinator_thread.joinable()) coordinator_thread.join();
  if (coordinator_failure) std::rethrow_exception(coordinator_failure);
  streams.finish();
  mail.instructions.close();
  mail.reports.close();
  return summary;
}

}  // namespace modqcd

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "bench/halo_benchmark.hpp"
#include "bench/stream_benchmark.hpp"
#include "comm/launch/own_program.hpp"
#include "doctor/checks.hpp"
#include "fields/five_dim/halo_route.hpp"

namespace modqcd::doctor {
namespace {

/// Any network that is built for MPI carries several times more between two ranks.
constexpr double slow_network_rate = 5e8;  // bytes per second

constexpr const char* use_fast_network =
    "MPI may have fallen back to TCP. Load the site's own MPI, and see that its UCX or libfabric "
    "has threads and finds the fast network.";

/// Collective.
bool spans_nodes(const comm::Communicator& ranks) {
  const std::vector<std::string> hosts = ranks.all_gather_text(comm::host_name());
  return std::set(hosts.begin(), hosts.end()).size() > 1;
}

std::optional<Finding> warning_of(HaloRoute route, const std::string& group) {
  const std::string text = group + ": staging copies each halo twice more.";
  if (route == HaloRoute::staged_unsupported) {
    return Finding{
        Verdict::warning, text,
        "Cray MPICH needs MPICH_GPU_SUPPORT_ENABLED=1, and a craype-accel module when modqcd is "
        "built. ParaStationMPI needs PSP_CUDA=1. Open MPI and its UCX must be built for CUDA or "
        "ROCm. If you know that this MPI takes GPU memory, set MODQCD_HALO_ROUTE=device."};
  }
  if (route != HaloRoute::staged_after_failed_trial) return std::nullopt;
  return Finding{Verdict::warning, text,
                 "Report to the site that MPI garbles messages from GPU memory. Until that is "
                 "mended, set MODQCD_HALO_ROUTE=staged."};
}

Findings measure_halos(HaloRoute route, const Coordinate& grid, const comm::Groups& groups) {
  const comm::Communicator& ranks = groups.communicator();
  const std::string& group = groups.own().name;
  const bench::HaloRate rate = bench::halo_rate({ranks, {tiled({12, 12, 12, 12}, grid), grid}});
  if (!rate.is_correct) {
    return {{Verdict::failed, fmt::format("{}: {}, and arrive damaged.", group, describe(route)),
             "On GPUs, set MODQCD_HALO_ROUTE=staged. Otherwise use another MPI, and report this to "
             "the site."}};
  }
  Findings findings{
      {Verdict::ok,
       fmt::format("{}: {}; each rank of -geom {} sends {}/s.", group, describe(route),
                   to_string(grid, " "), format_bytes(rate.bytes_per_second)),
       "",
       {{"group", group},
        {"route", route == HaloRoute::host ? "host"
                  : is_staged(route)       ? "staged"
                                           : "device"},
        {"bytes_per_second", rate.bytes_per_second}}}};
  if (const auto warning = warning_of(route, group)) findings.push_back(*warning);
  if (spans_nodes(ranks) && rate.bytes_per_second < slow_network_rate) {
    findings.push_back({Verdict::warning, group + ": halos are slow.", use_fast_network});
  }
  return findings;
}

/// Collective over `pair`, which holds the ranks of the group `sender` and of the one before it.
Findings measure_stream(const comm::Communicator& pair, comm::GroupIndex sender,
                        const comm::Groups& groups) {
  const comm::Group& from = groups[sender];
  const comm::Group& to = groups[sender - 1];
  constexpr int most_ranks_loaded = 8;
  const int ranks_loaded = std::min({from.size(), to.size(), most_ranks_loaded});
  const bench::StreamBenchmark benchmark{.lattice = {8, 8, 8, 8 * ranks_loaded},
                                         .fields = 8,
                                         .colour = groups.own_index() == sender ? 0 : 1};
  const bench::StreamRates rates = bench::stream_rates(benchmark, pair);
  Findings findings{
      {Verdict::ok,
       fmt::format(
           "{} sends propagators to {} at {}/s; plain MPI between their leaders gives {}/s.",
           from.name, to.name, format_bytes(rates.stream), format_bytes(rates.raw_mpi)),
       "",
       {{"from", from.name},
        {"to", to.name},
        {"bytes_per_second", rates.stream},
        {"raw_mpi_bytes_per_second", rates.raw_mpi}}}};
  if (spans_nodes(pair) && rates.raw_mpi < slow_network_rate) {
    findings.push_back({Verdict::warning,
                        fmt::format("The network from {} to {} is slow.", from.name, to.name),
                        use_fast_network});
  }
  return findings;
}

}  // namespace

Findings check_halos(const Coordinate& grid, const comm::Groups& groups) {
  const std::string& group = groups.own().name;
  if (groups.own().size() == 1) {
    return {{Verdict::skipped, group + " has one rank, so it sends no halos."}};
  }
  HaloRoute route{};
  try {
    route = choose_halo_route(groups.communicator());
  } catch (const Error& error) {
    return {{Verdict::failed, fmt::format("{}: {}.", group, error.what()),
             "Unset MODQCD_HALO_ROUTE, and modqcd chooses a route that works."}};
  }
  return measure_halos(route, grid, groups);
}

Findings check_streams(const comm::Groups& groups) {
  if (groups.count() == 1) {
    return {{Verdict::skipped, "There is one group; to try streams, launch a second -modcolor."}};
  }
  // The odd groups send at once, and then the even ones, so the time does not grow with the launch.
  Findings findings;
  for (const int senders_parity : {1, 0}) {
    const comm::GroupIndex own = groups.own_index();
    const comm::GroupIndex sender = own % 2 == senders_parity ? own : own + 1;
    const comm::Groups pairs(groups.world(), sender);
    if (sender == 0 || sender == groups.count()) continue;
    try {
      for (const Finding& finding : measure_stream(pairs.communicator(), sender, groups)) {
        findings.push_back(finding);
      }
    } catch (const Error& error) {  // the other group may still be waiting, so the launch ends
      throw Error(fmt::format(
          "the stream from {} to {} has failed; use another MPI, and report this to the site: {}",
          groups[sender].name, groups[sender - 1].name, error.what()));
    }
  }
  return findings;
}

}  // namespace modqcd::doctor

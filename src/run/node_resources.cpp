#include "run/node_resources.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/log.hpp"
#include "comm/launch/own_program.hpp"
#include "fields/back_end/gpu_addresses.hpp"
#include "schedule/memory.hpp"

namespace modqcd {
namespace {

/// If OMP_PROC_BIND or OMP_PLACES asks for binding, the OpenMP library has already bound this
/// thread to the first of its places.
bool openmp_binds_threads() {
  const char* bind = std::getenv("OMP_PROC_BIND");
  if (bind == nullptr) return std::getenv("OMP_PLACES") != nullptr;
  return strcasecmp(bind, "false") != 0;
}

void warn_once(const comm::Communicator& world, const std::string& own_warning) {
  for (const std::string& warning : world.all_gather_text(own_warning)) {
    if (warning.empty()) continue;
    if (world.is_leader()) log::warning(warning);
    return;
  }
}

/// Slurm sets the limit on the job, some levels above the process's own control group.
double control_group_limit(double otherwise) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    std::filesystem::path folder = root;
    for (const auto& level : std::filesystem::path(line.substr(line.find('/')))) {
      if (level != "/") folder /= level;
      double limit = 0;
      if (std::ifstream(folder / (is_unified ? "memory.max" : "memory.limit_in_bytes")) >> limit) {
        otherwise = std::min(otherwise, limit);
      }
    }
  }
  return otherwise;
}

/// Why this rank's share of the job does not fit; empty if it does. Collective over the node.
std::string shortage(const MemoryNeed& need, const comm::Groups& groups, const Runtime& runtime,
                     const comm::Communicator& node) {
  const double on_host = node.sum(runtime.device() ? need.staging : need.total());
  if (on_host > host_memory()) {
    return fmt::format("the ranks on {} need {} of memory, and it has {}", comm::host_name(),
                       format_bytes(on_host), format_bytes(host_memory()));
  }
  const auto on_device = runtime.device_bytes();
  if (on_device && need.fields > static_cast<double>(*on_device)) {
    return fmt::format("each rank of {} needs {} on its GPU, which has {}", groups.own().name,
                       format_bytes(need.fields), format_bytes(static_cast<double>(*on_device)));
  }
  return {};
}

/// The groups in which `holds` is true on some rank. Collective over the world.
std::set<int> groups_where(bool holds, const comm::Groups& groups) {
  std::vector<double> votes(groups.count());
  votes[groups.own_index()] = holds ? 1 : 0;
  groups.world().sum(votes);
  std::set<int> chosen;
  for (int group = 0; group < groups.count(); ++group) {
    if (votes[group] > 0) chosen.insert(group);
  }
  return chosen;
}

}  // namespace

NodeShare take_share_of_node(const comm::Communicator& world, bool solves) {
  const comm::Communicator node = comm::ranks_on_this_node(world);
  NodeShare share{comm::find_seat(node, gpu_addresses(), solves)};
  const comm::Seat& seat = share.seat;
  share.settings.device_slot = seat.gpu.value_or(0);
  const char* asked = std::getenv("OMP_NUM_THREADS");
  const int threads = std::max(1, asked != nullptr ? std::atoi(asked) : seat.share);

  if (openmp_binds_threads()) {
    if (seat.sharers > 1) {
      share.misuse = {
          fmt::format("OMP_PROC_BIND or OMP_PLACES binds {} ranks on {} to the same cores",
                      seat.sharers, comm::host_name()),
          "unset them, or let the launcher bind each rank"};
    }
  } else if (threads > std::max(1, seat.share)) {
    share.misuse = {
        fmt::format("OMP_NUM_THREADS is {}, but a rank on {} has {} of its own", threads,
                    comm::host_name(),
                    seat.share == 1 ? "1 core" : fmt::format("{} cores", seat.share)),
        "unset it, or give ranks more cores with mpirun --bind-to none or with -c on each srun "
        "component"};
  } else {
    // OpenMP would start a thread for each core that the rank had at first.
    const bool has_fewer_cores = seat.sharers > 1 || seat.cores != comm::own_cores();
    if (asked == nullptr && has_fewer_cores) share.settings.threads = threads;
    comm::take_seat(seat);
    if (asked == nullptr && !seat.gpu && seat.sharers == 1 && seat.share <= 2 &&
        sysconf(_SC_NPROCESSORS_ONLN) >= 2L * seat.share * node.size()) {
      share.misuse = {fmt::format("the launcher has bound a rank on {} to cores {} alone",
                                  comm::host_name(), comm::to_text(seat.cores)),
                      "to use more, give mpirun --bind-to none, or -c on each srun component"};
    }
  }
  return share;
}

RuntimeSettings share_of_node(const comm::Communicator& world, bool solves) {
  const NodeShare share = take_share_of_node(world, solves);
  std::string warning;
  if (share.misuse) {
    warning = share.misuse->problem + "; " + share.misuse->remedy;
  } else if (share.seat.is_far_from_gpu) {
    warning = fmt::format(
        "a rank on {} has cores {}, and none of them is next to its GPU; give srun --cpu-bind=none "
        "on whole nodes, or mpirun --bind-to none, and modqcd will bind the ranks",
        comm::host_name(), comm::to_text(share.seat.cores));
  }
  warn_once(world, warning);
  return share.settings;
}

double host_memory() {
  return control_group_limit(static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                             static_cast<double>(sysconf(_SC_PAGESIZE)));
}

comm::Place place_of_rank(const Runtime& runtime) {
  const std::optional<int> device = runtime.device();
  return comm::own_place(device ? std::optional(gpu_addresses().at(*device)) : std::nullopt);
}

std::string describe_place(const Runtime& runtime) {
  return fmt::format("{}, {}", comm::host_name(), comm::to_text(place_of_rank(runtime)));
}

void check_fit(const MemoryNeed& need, const comm::Groups& groups, const Runtime& runtime) {
  const std::string problem =
      shortage(need, groups, runtime, comm::ranks_on_this_node(groups.world()));
  groups.world().agree([&] {
    if (problem.empty()) return;
    throw InputError("the work does not fit: " + problem + "; spread it over more nodes");
  });
}

bool fits(const Job& job, const Layout& layout, const Runtime& runtime) {
  const comm::Communicator& world = layout.groups.world();
  SchedulerLimits limits = SchedulerLimits::for_groups(job.plan, layout.roles);
  limits.meetings = SchedulerLimits::fewest_meetings;
  const MemoryNeed need =
      MemoryModel(job).need(layout.roles, layout.groups.own_index(),
                            share_of(layout.lattice.decomposition, back_end().is_gpu), limits);
  return !world.any(
      !shortage(need, layout.groups, runtime, comm::ranks_on_this_node(world)).empty());
}

std::vector<Hardware> hardware_of_groups(const Layout& layout, const Runtime& runtime) {
  // A leader with a GPU sends an empty text in place of its thread count.
  const std::vector<std::string> threads = layout.groups.gather_from_leaders(
      runtime.device() ? "" : std::to_string(runtime.host_threads()));
  std::vector<Hardware> hardware;
  for (int group = 0; group < layout.groups.count(); ++group) {
    const bool is_gpu = threads[group].empty();
    hardware.push_back(
        {is_gpu, layout.groups[group].size(), is_gpu ? 1 : std::stoi(threads[group])});
  }
  return hardware;
}

SchedulerLimits limits_that_fit(const Job& job, const Layout& layout, const Runtime& runtime) {
  const comm::Communicator& world = layout.groups.world();
  const comm::Communicator node = comm::ranks_on_this_node(world);
  const int own = layout.groups.own_index();
  const Decomposition& grid = layout.lattice.decomposition;
  const MemoryModel model(job);
  const auto shortage_with = [&](const SchedulerLimits& limits) {
    return shortage(model.need(layout.roles, own, share_of(grid, back_end().is_gpu), limits),
                    layout.groups, runtime, node);
  };
  SchedulerLimits limits = fit_limits(job, layout.roles, [&](const SchedulerLimits& tried) {
    const bool is_short = !shortage_with(tried).empty();
    // A guest may be a solver's unit, which needs even local extents.
    return groups_where(is_short || (tried.guest_hosts.contains(own) && !grid.is_even()),
                        layout.groups);
  });

  const std::string problem = shortage_with(limits);
  world.agree([&] {
    if (problem.empty()) return;
    throw InputError("the job does not fit: " + problem +
                     "; spread it over more nodes, as 'modqcd plan' shows");
  });
  const int usual_meetings = SchedulerLimits::for_groups(job.plan, layout.roles).meetings;
  if (limits.meetings < usual_meetings && world.is_leader()) {
    log::note(
        fmt::format("memory is short, so a group gathers propagators for {} source positions at "
                    "a time, not {}; solver groups may have to wait",
                    limits.meetings, usual_meetings));
  }
  if (limits.with_room_ahead != groups_that_work_ahead(job, layout.roles) && world.is_leader()) {
    log::note(
        "memory is short, so not all groups can pass on the next configuration's links and modes "
        "ahead of time; solver groups may have to wait");
  }
  return limits;
}

}  // namespace modqcd

#pragma once

#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "fields/back_end/runtime.hpp"
#include "run/layout.hpp"
#include "schedule/costs.hpp"
#include "schedule/job.hpp"
#include "schedule/memory.hpp"
#include "schedule/scheduler.hpp"

/// How the ranks of all groups share a node's cores, GPUs and memory.
namespace modqcd {

/// Binds this rank to cores of its own and picks its GPU, where there are enough, and warns of a
/// launch that wastes or overloads cores. Ranks that solve get GPUs first. Collective; call it
/// before Kokkos starts.
RuntimeSettings share_of_node(const comm::Communicator& world, bool solves = true);

/// This machine's memory, or the limit of this process's control group if that is less.
double host_memory();

/// "node17, cores 0-11".
std::string describe_place();

/// Throws an InputError on all ranks if one lacks the memory. Collective over the world.
void check_fit(const MemoryNeed& need, const comm::Groups& groups, const Runtime& runtime);

/// Whether every rank has the memory for the job, with the scheduler's tightest limits. Collective.
bool fits(const Job& job, const Layout& layout, const Runtime& runtime);

/// By group. Collective over the world.
std::vector<Hardware> hardware_of_groups(const Layout& layout, const Runtime& runtime);

/// The scheduler's usual limits, or tighter ones if the memory is short. Collective; throws an
/// InputError on all ranks if even the tightest do not fit.
SchedulerLimits limits_that_fit(const Job& job, const Layout& layout, const Runtime& runtime);

}  // namespace modqcd

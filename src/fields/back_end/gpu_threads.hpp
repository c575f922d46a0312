// How a GPU runs threads, and what kernels tell its compiler about that. A core is what NVIDIA
// calls a multiprocessor, and AMD a compute unit.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>

#include "fields/back_end/gpu_vendor.hpp"

namespace modqcd::vendor {

#ifdef KOKKOS_ENABLE_HIP

/// The threads that run in step: a wave on AMD's GPUs, a warp on NVIDIA's, and one on a CPU.
inline constexpr int wave = 64;

/// For teams of at most `Team` threads. It caps their registers so that a core holds
/// `ThreadsPerCore`. Kokkos hands the second bound on as it is, and where CUDA reads it as teams
/// for a core, HIP reads it as waves for each of a core's four vector units.
template <int Team, int ThreadsPerCore>
using LaunchBounds = Kokkos::LaunchBounds<Team, (ThreadsPerCore + 4 * wave - 1) / (4 * wave)>;

/// A loop whose kernel may use as many registers as it needs. Without these bounds, HIP would plan
/// for teams of 1024 threads. Each would get a quarter of the registers, and spill the rest.
template <class... Traits>
using RangePolicy = Kokkos::RangePolicy<Traits..., LaunchBounds<4 * wave, 4 * wave>>;

#else

inline constexpr int wave = runs_on_gpu ? 32 : 1;

template <int Team, int ThreadsPerCore>
using LaunchBounds = Kokkos::LaunchBounds<Team, ThreadsPerCore / Team>;

template <class... Traits>
using RangePolicy = Kokkos::RangePolicy<Traits...>;

#endif

/// Teams of `team` threads, each with `scratch_bytes` of the core's fast memory.
template <int LargestTeam, int ThreadsPerCore>
auto teams_with_scratch(int teams, int team, int scratch_bytes) {
  Kokkos::TeamPolicy<LaunchBounds<LargestTeam, ThreadsPerCore>> policy(teams, team);
#ifdef KOKKOS_ENABLE_HIP
  // A core has only 64 KiB, so ask for no byte too many. A kernel of over 512 bytes would go
  // through constant memory, and its launch would wait for the last, unless it is called light.
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
#else
  // Knowing the occupancy, Kokkos leaves the rest of the scratch memory to the cache. It forgets
  // what the driver takes for each team, so ask for a little more.
  constexpr int most_threads_per_core = 2048;
  const Kokkos::Experimental::DesiredOccupancy percent(
      100 * ThreadsPerCore / most_threads_per_core + 1);
  policy.set_scratch_size(0, Kokkos::PerTeam(std::max(scratch_bytes, 1024) + 1536));
  return Kokkos::Experimental::prefer(policy, percent);
#endif
}

}  // namespace modqcd::vendor

#pragma once

#include "fields/field_view.hpp"

#ifndef TUNE_TEAM
#define TUNE_TEAM 128
#define TUNE_BLOCKS_F 4
#define TUNE_BLOCKS_D 3
#endif

namespace modqcd::dirac {

inline constexpr int gpu_team_size = TUNE_TEAM;

/// On a CPU both levels are plain memory, but only the second may be large.
inline constexpr int scratch_level = runs_on_gpu ? 0 : 1;

/// The little that a SiteSweep asks of a Kokkos team. On a CPU the team is one thread.
struct Team {
  const Kokkos::TeamPolicy<>::member_type& member;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int number() const { return member.league_rank(); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION char* scratch(int bytes) const {
    return static_cast<char*>(member.team_scratch(int{scratch_level}).get_shmem(bytes));
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    for (int i = runs_on_gpu ? member.team_rank() : 0; i < count;
         i += runs_on_gpu ? gpu_team_size : 1)
      body(i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    if constexpr (runs_on_gpu) member.team_barrier();
  }

  /// Writes the sum of all threads' values.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void store_sum(Real value, double& target) const {
    if constexpr (runs_on_gpu) member.team_reduce(Kokkos::Sum<Real>(value));
    if (member.team_rank() == 0) target = value;
  }
};

template <class Kernel>
struct TeamKernel {
  Kernel kernel;

  KOKKOS_INLINE_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& member) const {
    kernel(Team{member});
  }
};

template <class Kernel>
void launch_teams(const char* label, const Kernel& kernel) {
  if (kernel.teams() == 0) return;
  using Bounds = Kokkos::LaunchBounds<gpu_team_size, Kernel::teams_per_core>;
  Kokkos::TeamPolicy<Bounds> policy(kernel.teams(), runs_on_gpu ? gpu_team_size : 1);
  policy.set_scratch_size(scratch_level, Kokkos::PerTeam(kernel.scratch_bytes()));
  Kokkos::parallel_for(label, policy, TeamKernel<Kernel>{kernel});
}

}  // namespace modqcd::dirac

#pragma once

#include "fields/back_end/gpu_teams.hpp"
#include "fields/field_view.hpp"
#include "fields/five_dim/simd.hpp"

namespace modqcd::dirac {

inline constexpr int largest_team = 128;

/// On a CPU both levels are plain memory, but only the second may be large.
inline constexpr int scratch_level = runs_on_gpu ? 0 : 1;

/// The little that a SiteSweep asks of a Kokkos team. On a CPU the team is one thread.
struct Team {
  const Kokkos::TeamPolicy<>::member_type& member;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int number() const { return member.league_rank(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member.team_rank(); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION char* scratch(int bytes) const {
    return static_cast<char*>(member.team_scratch(int{scratch_level}).get_shmem(bytes));
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    const int threads = runs_on_gpu ? member.team_size() : 1;
    for (int i = runs_on_gpu ? member.team_rank() : 0; i < count; i += threads) body(i);
  }

  /// The same for no more items than a GPU team has threads, which spares it the registers of a
  /// loop.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_one_each(int count, const Body& body) const {
    if constexpr (runs_on_gpu) {
      if (member.team_rank() < count) body(member.team_rank());
    } else {
      for_each(count, body);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    if constexpr (runs_on_gpu) member.team_barrier();
  }

  /// Writes the sum of all threads' values.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void store_sum(Real value, double& target) const {
    const Real sum = vendor::team_sum(member, value);
    if (member.team_rank() == 0) target = sum;
  }
};

template <class Kernel>
struct TeamKernel {
  Kernel kernel;

  KOKKOS_INLINE_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& member) const {
    [[maybe_unused]] const simd::SubnormalsFlushed mode;
    kernel(Team{member});
    vendor::end_of_team(member.league_size());
  }
};

template <class Kernel>
void launch_teams(const char* label, const Kernel& kernel) {
  if (kernel.teams() == 0) return;
  if constexpr (runs_on_gpu) {
    const auto policy =
        vendor::teams_with_scratch<largest_team, largest_team * Kernel::teams_per_core>(
            kernel.teams(), kernel.team_size(), kernel.scratch_bytes());
    Kokkos::parallel_for(label, policy, TeamKernel<Kernel>{kernel});
  } else {
    // A thread that has done its share takes over from one that was held up.
    Kokkos::TeamPolicy<Kokkos::Schedule<Kokkos::Dynamic>> policy(kernel.teams(), 1);
    policy.set_chunk_size(8);
    policy.set_scratch_size(scratch_level, Kokkos::PerTeam(kernel.scratch_bytes()));
    Kokkos::parallel_for(label, policy, TeamKernel<Kernel>{kernel});
  }
}

}  // namespace modqcd::dirac

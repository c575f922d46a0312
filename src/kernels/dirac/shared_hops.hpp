#pragma once

#include "kernels/dirac/hop_source.hpp"

namespace modqcd::dirac {

/// The hops of one site, in a GPU team's scratch memory. The links are whole, and have their
/// factors.
template <class Real>
class SharedHops {
  using Entries = Chunk<Complex<Real>>;
  static constexpr int link_entries = colours * colours;
  static constexpr int link_chunks = (link_entries + Entries::size - 1) / Entries::size;

 public:
  KOKKOS_FORCEINLINE_FUNCTION void set(int hop, int neighbour, Real factor,
                                       const Spinor<Real, link_entries>& u) {
    neighbours_.site[hop] = neighbour;
    simd::unrolled<link_chunks>([&](auto k) {
      Entries chunk{};
      simd::unrolled<Entries::size>([&](auto i) {
        const int entry = k * Entries::size + i;
        if (entry < link_entries) chunk.value[i] = factor * u[entry];
      });
      links_[hop * link_chunks + k] = chunk;
    });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Neighbours neighbours() const { return neighbours_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real factor(int /*hop*/) const { return 1; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto link(int hop) const {
    Spinor<Real, link_chunks * Entries::size> u;
    simd::unrolled<link_chunks>([&](auto k) {
      const Entries chunk = links_[hop * link_chunks + k];
      simd::unrolled<Entries::size>([&](auto i) { u[k * Entries::size + i] = chunk.value[i]; });
    });
    return u;
  }

 private:
  Entries links_[hops * link_chunks];
  /// They also put neighbouring sites on different banks.
  Neighbours neighbours_;
};

/// The Source H ψ for a GPU's team whose sites have slices. All slices of a site have the same
/// links, so one thread reads and rebuilds each link for all of them. That also frees the registers
/// in which each thread would wait for its links.
template <class F, int LinkRows, bool ReadsHalo>
class TeamHopSource : public HopSource<F, LinkRows, ReadsHalo, true> {
 public:
  using Shared = SharedHops<typename F::Real>;
  using HopSource<F, LinkRows, ReadsHalo, true>::HopSource;

  /// Fills `shared` for the team's sites.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void share(const Team& team, const TeamSites& sites,
                                         Shared* shared) const {
    team.for_each(sites.count * hops, [&](unsigned task) {
      const int hop = static_cast<int>(task % hops);
      const int row = static_cast<int>(task / hops);
      const int site = sites.first + row;
      shared[row].set(hop, this->neighbours()[site].site[hop], this->links().factor(site, hop),
                      this->links().link(site, hop));
    });
  }

  /// Asks the cache for what share() will read for these sites.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(const Team& team, int first_site, int count) const {
    vendor::prefetch(team, this->neighbours() + first_site, count * sizeof(Neighbours));
    this->links().prefetch(team, first_site, count);
  }
};

}  // namespace modqcd::dirac

#pragma once

#include <Kokkos_Core.hpp>

#include "fields/five_dim/fermion_view.hpp"
#include "kernels/dirac/launch.hpp"
#include "kernels/dirac/spin_projection.hpp"

namespace modqcd::dirac {

/// Projects one spinor for the halo. All faces go in one launch.
template <class F>
struct PackHalo {
  FermionView<F> in;
  FermionIndexer<F> indexer;
  int columns;
  int sites;
  const HaloSource* sources;
  HaloSpinor<F>* halo;
  Face faces[hops];  ///< by hop; without sites where a direction is not split

  KOKKOS_FUNCTION void operator()(SpinorIndex i) const {
    const SpinorIndex line = i / indexer.slices;
    const int site = static_cast<int>(line / columns);
    const auto index_of = [&](int n) {
      const int other_vector = simd::enabled ? sources[n].swap / F::lanes : 0;
      return indexer(line % columns, sources[n].site, (i % indexer.slices) ^ other_vector);
    };
    if (simd::enabled && site + 1 < sites) in.prefetch(index_of(site + 1));
    if constexpr (simd::enabled) {
      if (const int swap = sources[site].swap % F::lanes; swap != 0) {
        // Zeroed, because GCC cannot see that one of sixteen swaps always fills it.
        typename FermionView<F>::Encoded swapped{};
        in.copy_swapped(index_of(site), swap, swapped);
        return pack(in.fetch_copy(swapped), site, i);
      }
    }
    pack(in.fetch(index_of(site)), site, i);
  }

  template <class Stored>
  KOKKOS_FORCEINLINE_FUNCTION void pack(Stored psi, int site, SpinorIndex i) const {
    Spinor<typename F::Vector, spin_colours / 2> h{};
    simd::unrolled<hops>([&](auto hop) MODQCD_INLINE {
      if (site < faces[hop].first || site >= faces[hop].first + faces[hop].sites) return;
      simd::unrolled<spin_colours / 2>([&](auto k) MODQCD_INLINE {
        using Projection = SpinProjection<decltype(hop)::value, decltype(k)::value / colours>;
        h[k] = F::scale(psi) * Projection::template project<F>(psi, k % colours);
      });
    });
    halo[i] = F::encode(h);
  }
};

template <SolverPrecision Precision>
void HaloKernels<Precision>::pack_halo(const FermionBlock& in, void* outgoing) {
  const Checkerboard& board = in.space().board();
  using F = Format<Precision>;
  PackHalo<F> kernel{FermionView<F>(in),
                     FermionIndexer<F>(in.space()),
                     in.columns(),
                     board.halo_sites(),
                     board.halo_sources(opposite(in.parity())),
                     static_cast<HaloSpinor<F>*>(outgoing),
                     {}};
  for (const Face& face : board.faces()) kernel.faces[face.hop] = face;
  const SiteIndex spinors = SiteIndex{board.halo_sites()} * kernel.columns * kernel.indexer.slices;
  Kokkos::parallel_for("pack_halo", spinors, kernel);
}

// What a rank sends is what it would receive if its box were periodic, as those lanes need it.
template <SolverPrecision Precision>
void HaloKernels<Precision>::keep_local_lanes(const FermionBlock& in, const void* outgoing,
                                              void* incoming) {
  using F = Format<Precision>;
  using Bits = std::conditional_t<sizeof(typename F::Word) == 8, std::uint64_t, std::uint32_t>;
  using Lanes = simd::Vector<Bits, F::lanes>;
  const HaloSource* const sources = in.space().board().halo_sources(opposite(in.parity()));
  constexpr int vectors = sizeof(HaloSpinor<F>) / sizeof(Lanes);
  const FermionIndexer<F> indexer(in.space());
  const int spinors = in.columns() * indexer.slices;
  Kokkos::parallel_for(
      "keep_local_lanes", in.space().board().halo_sites(), KOKKOS_LAMBDA(int site) {
        const unsigned local = sources[site].local_lanes;
        for (int n = 0; local != 0 && n < spinors; ++n) {
          const unsigned bits = indexer.is_4d ? local >> (n % indexer.slices * F::lanes) : local;
          const int last_seat = indexer.seats_abreast - 1;
          const auto kept = simd::generate<Lanes>(
              [=](int lane) { return (bits >> (lane & last_seat) & 1) != 0 ? ~Bits{0} : 0; });
          const std::size_t first = (std::size_t{1} * site * spinors + n) * vectors;
          const Lanes* const own = static_cast<const Lanes*>(outgoing) + first;
          Lanes* const halo = static_cast<Lanes*>(incoming) + first;
          for (int k = 0; k < vectors; ++k) halo[k] = (own[k] & kept) | (halo[k] & ~kept);
        }
      });
}

template <SolverPrecision Precision>
std::size_t HaloKernels<Precision>::halo_spinor_bytes() {
  return sizeof(HaloSpinor<Format<Precision>>);
}

}  // namespace modqcd::dirac

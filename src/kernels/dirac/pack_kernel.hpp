#pragma once

#include <Kokkos_Core.hpp>

#include "fields/five_dim/five_dim_view.hpp"
#include "kernels/dirac/launch.hpp"
#include "kernels/dirac/spin_projection.hpp"

namespace modqcd::dirac {

/// Projects one spinor for the halo. All faces go in one launch.
template <class F>
struct PackHalo {
  FiveDimView<F> in;
  FiveDimIndexer<F> indexer;
  int bundles;
  int sites;
  const std::int32_t* sources;
  HaloSpinor<F>* halo;
  Face faces[hops];  ///< by hop; without sites where a direction is not split

  KOKKOS_FUNCTION void operator()(SpinorIndex i) const {
    const SpinorIndex line = i / indexer.slices;
    const int site = static_cast<int>(line / bundles);
    const auto index_of = [&](int n) {
      return indexer(line % bundles, sources[n], i % indexer.slices);
    };
    if (simd::enabled && site + 1 < sites) in.prefetch(index_of(site + 1));
    auto psi = in.fetch(index_of(site));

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
void Launch<Precision>::pack_halo(const Checkerboard& board, Parity parity, const FiveDimField& in,
                                  void* halo) {
  using F = Format<Precision>;
  PackHalo<F> kernel{FiveDimView<F>(in),
                     FiveDimIndexer<F>(in.shape()),
                     in.shape().bundles,
                     board.halo_sites(),
                     board.halo_sources(parity),
                     static_cast<HaloSpinor<F>*>(halo),
                     {}};
  for (const Face& face : board.faces()) kernel.faces[face.hop] = face;
  const SiteIndex spinors = SiteIndex{board.halo_sites()} * kernel.bundles * kernel.indexer.slices;
  Kokkos::parallel_for("pack_halo", spinors, kernel);
}

template <SolverPrecision Precision>
std::size_t Launch<Precision>::halo_spinor_bytes() {
  return sizeof(HaloSpinor<Format<Precision>>);
}

}  // namespace modqcd::dirac

#pragma once

#include "fields/algebra/third_row.hpp"
#include "kernels/dirac/coefficient_table.hpp"
#include "kernels/dirac/hop_links.hpp"

namespace modqcd::dirac {

/// The HopLinks of one parity as a kernel sees them. Without slices, each vector of spinors has
/// links of its own in all lanes, and `site` counts those vectors.
template <class F, int Rows, bool HasSlices>
class LinkView {
  using Real = typename F::Real;
  static constexpr int stored = Rows * colours;
  using Entry = Complex<simd::Vector<Real, HasSlices ? folds : F::lanes>>;

 public:
  LinkView(const HopLinks& links, Parity parity)
      : entries_(links.entries(parity).data<Entry>()),
        signs_(links.signs(parity).data<std::uint8_t>()) {}

  /// Gives the nine entries by operator[]: from registers on a GPU, from memory on a CPU.
  template <int Hop>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto link(int site) const {
    if constexpr (simd::enabled) {
      static_assert(Rows == colours);
      return of_site(site) + Hop * stored;
    } else {
      using Entries = Chunk<Complex<Real>>;
      constexpr int first_chunk = Hop * stored / Entries::size;
      constexpr int skipped = Hop * stored % Entries::size;
      Spinor<Real, colours * colours> u;
      simd::unrolled<(skipped + stored + Entries::size - 1) / Entries::size>([&](auto k) {
        const Entries chunk = read_chunk(site, first_chunk + k);
        simd::unrolled<Entries::size>([&](auto i) {
          const int entry = k * Entries::size + i - skipped;
          if (entry >= 0 && entry < stored) u[entry] = chunk.value[i];
        });
      });
      simd::unrolled<colours * colours - stored>(
          [&](auto j) { u[stored + j] = third_row(&u[0], j); });
      return u;
    }
  }

  /// What the link has still to be multiplied by.
  template <int Hop>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real factor(int site) const {
    if constexpr (Rows == colours) {
      return 1;
    } else {
      return (signs_[site] & (1 << Hop)) != 0 ? Real{0.5} : Real{-0.5};
    }
  }

  /// Where a CPU starts to prefetch the links of a site, when it is at one slice of the site
  /// before. Each hop of a slice asks for `prefetched_lines`, which covers the links if Ls is 9 or
  /// more.
  [[nodiscard]] const char* upcoming(int site, int slice) const {
    return reinterpret_cast<const char*>(of_site(site)) + 64 * prefetched_lines * hops * slice;
  }
  static constexpr int prefetched_lines =
      HasSlices ? simd::register_bytes / 16 : (stored * sizeof(Entry) + 63) / 64;

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Chunk<Entry> read_chunk(int site, int k) const {
    if constexpr (HasSlices) {
      return reinterpret_cast<const Chunk<Entry>*>(of_site(site))[k];
    } else {
      return interleaved_chunk<hops * stored / Chunk<Entry>::size>(entries_, site, k);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Entry* of_site(int site) const {
    return entries_ + std::size_t{hops * stored} * site;
  }

  const Entry* entries_;
  const std::uint8_t* signs_;
};

}  // namespace modqcd::dirac

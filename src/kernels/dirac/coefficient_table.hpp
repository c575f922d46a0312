#pragma once

#include "fields/five_dim/fermion_view.hpp"

namespace modqcd::dirac {

/// On a GPU, the slices of a site share its links and read them together. The threads of a 4D
/// fermion share nothing, so the coefficients of this many sites are interleaved in Chunks.
inline constexpr int sites_interleaved = 32;

/// Where an operator keeps `count` real numbers for each seat of one parity, such as its links.
/// This is for the kernels that fill such a table. On a CPU each number lies in a vector, in the
/// lane of its seat; a 5D fermion's vectors repeat a shorter one in each part.
template <class Real>
class CoefficientLayout {
 public:
  CoefficientLayout(const FermionSpace& space, int count)
      : seats_(space.board().seats()), count_(count) {
    using F = std::conditional_t<std::is_same_v<Real, double>, DoubleFormat, SingleFormat>;
    if (!space.is_4d()) return;
    lanes_ = simd::enabled ? F::lanes : sites_interleaved;
    abreast_ = simd::enabled ? FermionIndexer<F>(space).seats_abreast : sites_interleaved;
    chunk_ = simd::enabled ? 1 : Chunk<Real>::size;
  }

  /// Lanes without a seat stay zero.
  [[nodiscard]] DeviceBuffer allocate(const char* label) const {
    const std::size_t groups = (seats_ + abreast_ - 1) / abreast_;
    DeviceBuffer table(label, groups * count_ * lanes_ * sizeof(Real));
    table.set_zero();
    return table;
  }

  /// The place of number k of a seat.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::size_t operator()(int seat, int k) const {
    const int in_chunk = simd::enabled ? 0 : k % chunk_;
    return (std::size_t{1} * (seat / abreast_) * count_ + k - in_chunk) * lanes_ +
           seat % abreast_ * chunk_ + in_chunk;
  }

 private:
  int seats_;
  int count_;
  int lanes_ = folds;
  int abreast_ = folds;  ///< the lanes that have a seat
  int chunk_ = 1;
};

/// For a GPU thread: Chunk k of a site in such a table for 4D fermions, with `Chunks` for each
/// site.
template <int Chunks, class T>
KOKKOS_FORCEINLINE_FUNCTION Chunk<T> interleaved_chunk(const T* table, unsigned site, int k) {
  const Chunk<T>* const first =
      reinterpret_cast<const Chunk<T>*>(table) +
      std::size_t{site / sites_interleaved} * (sites_interleaved * Chunks) +
      site % sites_interleaved;
  return simd::read_once(first[k * sites_interleaved]);
}

}  // namespace modqcd::dirac

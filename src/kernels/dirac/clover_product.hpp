#pragma once

#include "kernels/dirac/clover_matrix.hpp"
#include "kernels/dirac/coefficient_table.hpp"
#include "kernels/dirac/launch.hpp"

namespace modqcd::dirac {

/// The SiteTerm of a 4D quark: the product with a CloverMatrix, or with 1 for a null one.
template <class F>
class CloverTerm {
  using Real = typename F::Real;
  using Vector = typename F::Vector;
  static constexpr int size = CloverMatrix::block_size;
  static constexpr int block_reals = CloverMatrix::block_reals;

 public:
  static constexpr bool has_slices = false;

  CloverTerm(const Finish& finish, Parity parity) {
    const auto* const matrix = dynamic_cast<const CloverMatrix*>(finish.matrix);
    if (matrix == nullptr) return;
    entries_ = matrix->entries(parity, F::precision).template data<Vector>();
    multiple_ = static_cast<Real>(matrix->multiple_of_one());
  }

  /// `site` counts the vectors of one column.
  KOKKOS_FORCEINLINE_FUNCTION Spinor<Vector> operator()(int site, Spinor<Vector> v) const {
    if (entries_ == nullptr) {
      const auto factor = simd::generate<Vector>([&](int) { return multiple_; });
      simd::unrolled<spin_colours>([&](auto i) MODQCD_INLINE { v[i] = factor * v[i]; });
    } else {
      simd::unrolled<2>([&](auto chirality)
                            MODQCD_INLINE { multiply<decltype(chirality)::value>(site, v); });
    }
    return v;
  }

 private:
  template <int Chirality>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(int site, Spinor<Vector>& v) const {
    constexpr int first = Chirality * size;
    auto a = block<Chirality>(site);
    Spinor<Vector, size> in;
    Spinor<Vector, size> out;
    simd::unrolled<size>([&](auto i) MODQCD_INLINE {
      out[i] = Vector{a[int{i}]} * v[first + i];
      simd::put_aside(in[i].re, v[first + i].re);
      simd::put_aside(in[i].im, v[first + i].im);
    });
    simd::unrolled<size * size>([&](auto n) MODQCD_INLINE {
      constexpr int i = decltype(n)::value / size;
      constexpr int j = decltype(n)::value % size;
      if constexpr (j < i) {
        constexpr int k = CloverMatrix::below_diagonal(i, j);
        const Vector re = a[k];
        const Vector im = a[k + 1];
        out[i].re = simd::settled(out[i].re + re * in[j].re - im * in[j].im);
        out[i].im = simd::settled(out[i].im + re * in[j].im + im * in[j].re);
        out[j].re = simd::settled(out[j].re + re * in[i].re + im * in[i].im);
        out[j].im = simd::settled(out[j].im + re * in[i].im - im * in[i].re);
        if constexpr (simd::enabled) simd::prefetch(&a[k] + 2 * block_reals);
        simd::forget_loads();
      }
    });
    simd::unrolled<size>([&](auto i) MODQCD_INLINE { v[first + i] = {out[i].re, out[i].im}; });
  }

  /// Gives the real numbers by operator[]: from registers on a GPU, from memory on a CPU.
  template <int Chirality>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto block(int site) const {
    if constexpr (simd::enabled) {
      return entries_ + (std::size_t{2} * site + Chirality) * block_reals;
    } else {
      constexpr int chunk_size = Chunk<Real>::size;
      constexpr int chunks = block_reals / chunk_size;
      Kokkos::Array<Real, block_reals> a;
      simd::unrolled<chunks>([&](auto k) {
        const auto chunk = interleaved_chunk<2 * chunks>(entries_, site, Chirality * chunks + k);
        simd::unrolled<chunk_size>([&](auto i) { a[k * chunk_size + i] = chunk.value[i]; });
      });
      return a;
    }
  }

  const Vector* entries_ = nullptr;
  Real multiple_ = 1;
};

struct CloverProduct {
  template <class F>
  using In = CloverTerm<F>;
};

}  // namespace modqcd::dirac

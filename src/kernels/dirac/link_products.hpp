#pragma once

#include "fields/five_dim/format.hpp"

/// A link times a spin projection, in the order that suits each kind of processor.
namespace modqcd::dirac {

/// The two rows of a spin projection, as [row][colour].
template <class V>
using HalfSpinor = Spinor<V, 2 * colours>;

/// For a GPU: u h, as six chains of fused multiply-adds that advance side by side.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION auto link_times_row(const Complex<Real>* u, const Complex<Real>* h) {
  Spinor<Real, colours> z;
  simd::unrolled<colours>([&](auto j) {
    simd::unrolled<colours>([&](auto i) {
      const Real a = u[colours * i + j].re;
      z[i].re = j == 0 ? a * h[j].re : z[i].re + a * h[j].re;
      z[i].im = j == 0 ? a * h[j].im : z[i].im + a * h[j].im;
    });
    simd::unrolled<colours>([&](auto i) {
      const Real b = u[colours * i + j].im;
      z[i].re -= b * h[j].im;
      z[i].im += b * h[j].re;
    });
  });
  return z;
}

/// For a CPU: adds column `Column` of u times i^Power (first, second), two real vectors, to the two
/// rows of `sum`. The twelve sums, these two and one number of u fit the 16 registers of AVX2.
template <int Column, int Power, class Folded, class V>
KOKKOS_FORCEINLINE_FUNCTION void add_link_column(HalfSpinor<V>& sum, const Complex<Folded>* u,
                                                 V first, V second) {
  constexpr bool is_imaginary = Power == 1;
  const auto add = [](V& total, const V& factor, const V& x, bool negated) MODQCD_INLINE {
    total = simd::settled(negated ? total - factor * x : total + factor * x);
  };
  simd::unrolled<colours>([&](auto i) MODQCD_INLINE {
    const Complex<Folded>& entry = u[colours * i + Column];
    const V to_re = simd::repeat<V>(is_imaginary ? entry.im : entry.re);
    add(sum[i].re, to_re, first, is_imaginary);
    add(sum[colours + i].re, to_re, second, is_imaginary);
    const V to_im = simd::repeat<V>(is_imaginary ? entry.re : entry.im);
    add(sum[i].im, to_im, first, false);
    add(sum[colours + i].im, to_im, second, false);
  });
  simd::forget_loads();
}

}  // namespace modqcd::dirac

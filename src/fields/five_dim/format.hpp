#pragma once

#include <algorithm>
#include <cstdint>

#include "fields/algebra/complex.hpp"
#include "fields/five_dim/fermion_block.hpp"
#include "fields/five_dim/simd.hpp"

namespace modqcd {

/// Twelve complex numbers [spin][colour], or the six of a spin projection. Kernels do not declare
/// such locals const: GCC would then keep them out of registers.
template <class V, int Size = spin_colours>
struct Spinor {
  Complex<V> component[Size];

  KOKKOS_FORCEINLINE_FUNCTION Complex<V>& operator[](int i) { return component[i]; }
  KOKKOS_FORCEINLINE_FUNCTION const Complex<V>& operator[](int i) const { return component[i]; }
};

/// The sites of the lattice that share a vector; see Folding.
inline constexpr int folds = simd::enabled ? 4 : 1;

/// How spinors of one precision are stored, and the vectors that are used to compute with them.
/// `Lanes` narrows the vectors, for kernels that go between layouts.
///
/// In half precision a complex number is one 32-bit word, 65536 im + re, whose two integers span
/// the spinor's largest entry. Converting the word gives im, and converting it shifted gives re.
/// They leave one bit spare, so that a spin projection can add words and convert half as many.
template <SolverPrecision Precision, int Lanes = 0>
struct Format {
  static constexpr SolverPrecision precision = Precision;
  static constexpr bool is_fixed_point = Precision == SolverPrecision::half;

  using Real = std::conditional_t<Precision == SolverPrecision::full, double, float>;
  using Word = std::conditional_t<is_fixed_point, std::uint32_t, Real>;

  static constexpr int parts = std::max<int>(1, simd::register_bytes / sizeof(Real) / folds);
  static constexpr int stored_lanes = folds * parts;
  static constexpr LaneLayout layout{folds, parts};
  static constexpr int lanes = Lanes > 0 ? Lanes : stored_lanes;

  using Vector = simd::Vector<Real, lanes>;
  using Words = simd::Vector<Word, lanes>;

  static constexpr int words_for(int complex_numbers) {
    return is_fixed_point ? complex_numbers : 2 * complex_numbers;
  }

  template <int Size>
  struct alignas(simd::alignment<Words>) FloatingPoint {
    Words word[2 * Size];
  };
  template <int Size>
  struct alignas(simd::alignment<Words>) FixedPoint {
    Words word[Size];
    Vector scale;
  };
  template <int Size>
  using Encoded = std::conditional_t<is_fixed_point, FixedPoint<Size>, FloatingPoint<Size>>;

  /// Component i of a stored spinor, which has still to be multiplied by its scale.
  template <class Stored>
  KOKKOS_FORCEINLINE_FUNCTION static Complex<Vector> unscaled(const Stored& stored, int i) {
    if constexpr (is_fixed_point) {
      return to_real(stored.word[i] << 16, stored.word[i]);
    } else {
      return {stored.word[2 * i], stored.word[2 * i + 1]};
    }
  }

  /// Likewise, component i plus i^Power times component j.
  template <int Power, class Stored>
  KOKKOS_FORCEINLINE_FUNCTION static Complex<Vector> unscaled_sum(const Stored& stored, int i,
                                                                  int j) {
    if constexpr (is_fixed_point) {
      const Words a = stored.word[i];
      const Words b = Power < 2 ? stored.word[j] : -stored.word[j];
      return Power % 2 == 0 ? to_real((a + b) << 16, a + b) : to_real((a << 16) - b, a + (b << 16));
    } else {
      return unscaled(stored, i) + times_i_to<Power>(unscaled(stored, j));
    }
  }

  template <class Stored>
  KOKKOS_FORCEINLINE_FUNCTION static Vector scale(const Stored& stored) {
    if constexpr (is_fixed_point) {
      return stored.scale;
    } else {
      return simd::broadcast<Vector>(1);
    }
  }

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION static Encoded<Size> encode(const Spinor<Vector, Size>& spinor) {
    Encoded<Size> encoded;
    if constexpr (is_fixed_point) {
      constexpr float range = 16382;
      constexpr float word_shift = 65536;
      // Adding 1.5 × 2²³ rounds to an integer, and leaves it in the low bits.
      constexpr float rounder = 12582912;
      // The bits of `rounder` are 0x4b400000. The bits of `im_rounder`, shifted left by 16, cancel
      // them.
      constexpr float im_rounder = rounder - 0x4b40;

      auto largest = simd::broadcast<Vector>(1e-25);  // keeps the scale a normal number
      simd::unrolled<Size>([&](auto i) {
        largest = simd::max_magnitude(largest, simd::max_magnitude(spinor[i].re, spinor[i].im));
      });
      const Vector gain = range / largest;
      simd::unrolled<Size>([&](auto i) {
        // Decoding im picks up re / 65536, so take that off beforehand.
        const Vector im = spinor[i].im - spinor[i].re * (1 / word_shift);
        encoded.word[i] = (simd::bit_cast<Words>(im * gain + im_rounder) << 16) +
                          simd::bit_cast<Words>(spinor[i].re * gain + rounder);
      });
      encoded.scale = largest * (1 / (range * word_shift));
    } else {
      simd::unrolled<Size>([&](auto i) {
        encoded.word[2 * i] = spinor[i].re;
        encoded.word[2 * i + 1] = spinor[i].im;
      });
    }
    return encoded;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Complex<Vector> to_real(const Words& re, const Words& im) {
    using Signed = simd::Vector<std::int32_t, lanes>;
    return {simd::convert<Vector>(simd::convert<Signed>(re)),
            simd::convert<Vector>(simd::convert<Signed>(im))};
  }
};

using HalfFormat = Format<SolverPrecision::half>;
using SingleFormat = Format<SolverPrecision::single>;
using DoubleFormat = Format<SolverPrecision::full>;

/// Calls `use` with the format of a precision that is chosen at run time.
template <class Use>
auto with_format(SolverPrecision precision, const Use& use) {
  if (precision == SolverPrecision::half) return use(HalfFormat{});
  if (precision == SolverPrecision::single) return use(SingleFormat{});
  return use(DoubleFormat{});
}

}  // namespace modqcd

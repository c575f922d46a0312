#pragma once

#include <Kokkos_Macros.hpp>

/// Complex numbers for kernels. T is a real number or a SIMD vector of them.
namespace modqcd {

inline constexpr int colours = 3;
inline constexpr int spins = 4;
inline constexpr int spin_colours = spins * colours;

/// Aligned so that a GPU reads one with a single instruction.
template <class T>
struct alignas(sizeof(T) <= 8 ? 2 * sizeof(T) : alignof(T)) Complex {
  T re;
  T im;

  KOKKOS_FORCEINLINE_FUNCTION Complex& operator+=(const Complex& z) {
    re += z.re;
    im += z.im;
    return *this;
  }
  KOKKOS_FORCEINLINE_FUNCTION Complex& operator-=(const Complex& z) {
    re -= z.re;
    im -= z.im;
    return *this;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Complex operator+(const Complex& a, const Complex& b) {
    return {a.re + b.re, a.im + b.im};
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Complex operator-(const Complex& a, const Complex& b) {
    return {a.re - b.re, a.im - b.im};
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Complex operator-(const Complex& z) { return {-z.re, -z.im}; }
  KOKKOS_FORCEINLINE_FUNCTION friend Complex operator*(const Complex& a, const Complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Complex operator*(const T& a, const Complex& z) {
    return {a * z.re, a * z.im};
  }
};

using ComplexDouble = Complex<double>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Complex<T> conj(const Complex<T>& z) {
  return {z.re, -z.im};
}

/// |z|².
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T norm(const Complex<T>& z) {
  return z.re * z.re + z.im * z.im;
}

/// i^Power z.
template <int Power, class T>
KOKKOS_FORCEINLINE_FUNCTION Complex<T> times_i_to(const Complex<T>& z) {
  if constexpr (Power % 4 == 0) {
    return z;
  } else {
    return times_i_to<Power - 1>(Complex<T>{-z.im, z.re});
  }
}

}  // namespace modqcd

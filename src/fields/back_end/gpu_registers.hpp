// Hints without which Clang spills a hop's registers on AMD's GPUs. Elsewhere they change nothing.
#pragma once

#include "fields/algebra/complex.hpp"
#include "fields/back_end/gpu_vendor.hpp"

namespace modqcd::vendor {

/// Makes the compiler compute z here, before later loads start. Otherwise it first loads all the
/// terms of a long sum.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void settle([[maybe_unused]] Complex<Real>& z) {
#ifdef __HIP_DEVICE_COMPILE__
  asm volatile("" : "+v"(z.re), "+v"(z.im));
#endif
}

/// Picks one of two entries of a local array. A choice between their addresses would move the array
/// to the stack.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> either(bool takes_first, const Complex<Real>& first,
                                                 const Complex<Real>& second) {
#ifdef __HIP_DEVICE_COMPILE__
  const auto pick = [&](Real a, Real b) { return takes_first ? a : b; };
  return {pick(first.re, second.re), pick(first.im, second.im)};
#else
  return takes_first ? first : second;
#endif
}

}  // namespace modqcd::vendor

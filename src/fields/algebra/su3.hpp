// What kernels need of the group SU(3) and its algebra.
#pragma once

#include "fields/algebra/colour_matrix.hpp"
#include "fields/parallel.hpp"

namespace modqcd {

KOKKOS_FORCEINLINE_FUNCTION ColourMatrix unit_matrix() {
  ColourMatrix result{};
  MODQCD_UNROLL
  for (int a = 0; a < colours; ++a) result(a, a).re = 1;
  return result;
}

/// TA(M) = (M - M†)/2 - tr(M - M†)/6
KOKKOS_FORCEINLINE_FUNCTION ColourMatrix traceless_antihermitian(const ColourMatrix& m) {
  ColourMatrix result = 0.5 * m;
  result += -0.5 * adjoint(m);
  const double mean = trace(result).im / colours;
  MODQCD_UNROLL
  for (int a = 0; a < colours; ++a) result(a, a).im -= mean;
  return result;
}

/// exp X to rounding, for X in the algebra. By Cayley and Hamilton X³ = t X + i d, with the real
/// numbers t = tr X² / 2 and d = Im tr X³ / 3, so the series needs three coefficients only.
KOKKOS_INLINE_FUNCTION ColourMatrix exponential(ColourMatrix x) {
  constexpr int most_halvings = 60;
  int halvings = 0;
  for (; trace_with_adjoint(x, x).re > 1 && halvings < most_halvings; ++halvings) x = 0.5 * x;

  const ColourMatrix square = x * x;
  const double t = trace(square).re / 2;
  const double d = trace_with_adjoint(x, square).im / 3;
  ComplexDouble c0{1, 0};
  ComplexDouble c1{};
  ComplexDouble c2{};
  MODQCD_UNROLL
  for (int order = 16; order > 0; --order) {
    const double inverse = 1.0 / order;
    const ComplexDouble top = inverse * c2;
    c2 = inverse * c1;
    c1 = inverse * c0 + t * top;
    c0 = ComplexDouble{1, 0} + d * times_i_to<1>(top);
  }
  ColourMatrix result = c2 * square;
  result += c1 * x;
  MODQCD_UNROLL
  for (int a = 0; a < colours; ++a) result(a, a) += c0;
  for (; halvings > 0; --halvings) result = result * result;
  return result;
}

/// Multiplies rows i and j from the left by the SU(2) matrix [a, b; -b*, a*].
KOKKOS_FORCEINLINE_FUNCTION void mix_rows(ColourMatrix& m, int i, int j, const ComplexDouble& a,
                                          const ComplexDouble& b) {
  MODQCD_UNROLL
  for (int column = 0; column < colours; ++column) {
    const ComplexDouble upper = m(i, column);
    m(i, column) = a * upper + b * m(j, column);
    m(j, column) = conj(a) * m(j, column) - conj(b) * upper;
  }
}

/// Raises Re tr(G K) by a rotation of G in each SU(2) subgroup, given w = G K, which it keeps up to
/// date. Each goes to the maximum for `stretch` 1, and past it for more. Returns their squared
/// size.
KOKKOS_FORCEINLINE_FUNCTION double raise_trace(ColourMatrix& g, ColourMatrix& w, double stretch) {
  double moved = 0;
  MODQCD_UNROLL
  for (int i = 0; i < colours; ++i) {
    const int j = (i + 1) % colours;
    ComplexDouble a = conj(w(i, i)) + w(j, j);
    ComplexDouble b = conj(w(j, i)) - w(i, j);
    const double length = compat::math::sqrt(norm(a) + norm(b));
    if (length == 0) continue;
    a.re -= (1 - 1 / stretch) * length;  // the direction of 1 + stretch (best - 1)
    const double scale = 1 / compat::math::sqrt(norm(a) + norm(b));
    a = scale * a;
    b = scale * b;
    mix_rows(g, i, j, a, b);
    mix_rows(w, i, j, a, b);
    moved += norm(a - ComplexDouble{1, 0}) + norm(b);
  }
  return moved;
}

}  // namespace modqcd

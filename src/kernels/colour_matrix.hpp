#pragma once

#include <array>

#include "fields/field_view.hpp"
#include "fields/kokkos_compat.hpp"

namespace modqcd {

/// A 3×3 complex matrix in a kernel's registers.
struct ColourMatrix {
  static constexpr int size = colours * colours;
  std::array<ComplexDouble, size> entries;

  KOKKOS_FORCEINLINE_FUNCTION ComplexDouble& operator()(int row, int column) {
    return entries[colours * row + column];
  }
  KOKKOS_FORCEINLINE_FUNCTION const ComplexDouble& operator()(int row, int column) const {
    return entries[colours * row + column];
  }
};

/// A site's components as a row of matrices: a link by its direction, or a propagator's block by
/// 4 × sink spin + source spin.
KOKKOS_FORCEINLINE_FUNCTION ColourMatrix load_matrix(const FieldView& field, SiteIndex site,
                                                     int number) {
  ColourMatrix result;
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) {
    const ComplexDouble& entry = field(site, ColourMatrix::size * number + i);
    result.entries[i] = {entry.re, entry.im};
  }
  return result;
}

KOKKOS_FORCEINLINE_FUNCTION ColourMatrix operator*(const ColourMatrix& a, const ColourMatrix& b) {
  ColourMatrix result;
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) {
    const int row = i / colours;
    const int column = i % colours;
    result.entries[i] =
        a(row, 0) * b(0, column) + a(row, 1) * b(1, column) + a(row, 2) * b(2, column);
  }
  return result;
}

KOKKOS_FORCEINLINE_FUNCTION ColourMatrix adjoint(const ColourMatrix& a) {
  ColourMatrix result;
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) {
    result.entries[i] = conj(a(i % colours, i / colours));
  }
  return result;
}

KOKKOS_FORCEINLINE_FUNCTION ComplexDouble trace(const ColourMatrix& a) {
  return a(0, 0) + a(1, 1) + a(2, 2);
}

/// tr(a b†), written so that every product fuses with an addition.
KOKKOS_FORCEINLINE_FUNCTION ComplexDouble trace_with_adjoint(const ColourMatrix& a,
                                                             const ColourMatrix& b) {
  ComplexDouble with_real{};
  ComplexDouble with_imaginary{};
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) {
    with_real += b.entries[i].re * a.entries[i];
    with_imaginary += b.entries[i].im * a.entries[i];
  }
  return with_real - times_i_to<1>(with_imaginary);
}

}  // namespace modqcd

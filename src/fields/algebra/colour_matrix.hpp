#pragma once

#include <array>

#include "fields/back_end/kokkos_compat.hpp"
#include "fields/field_view.hpp"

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
class SiteEntries {
 public:
  KOKKOS_FORCEINLINE_FUNCTION SiteEntries(const FieldView& field, SiteIndex site)
      : first_(&field(site, 0)), stride_(field.values.stride(1)) {}
  KOKKOS_FORCEINLINE_FUNCTION SiteEntries(const FieldView& field, const Coordinate& x)
      : SiteEntries(field, field.site(x)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ColourMatrix matrix(int number) const {
    const std::size_t step = runs_on_gpu ? stride_ : 1;
    const ComplexDouble* entries = first_ + step * ColourMatrix::size * number;
    ColourMatrix result;
    MODQCD_UNROLL
    for (int i = 0; i < ColourMatrix::size; ++i) {
      result.entries[i] = {entries[i * step].re, entries[i * step].im};
    }
    return result;
  }

 private:
  const ComplexDouble* first_;
  std::size_t stride_;
};

KOKKOS_FORCEINLINE_FUNCTION ColourMatrix load_matrix(const FieldView& field, SiteIndex site,
                                                     int number) {
  return SiteEntries(field, site).matrix(number);
}

KOKKOS_FORCEINLINE_FUNCTION void store_matrix(const FieldView& field, SiteIndex site, int number,
                                              const ColourMatrix& matrix) {
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) {
    field(site, ColourMatrix::size * number + i) = matrix.entries[i];
  }
}

KOKKOS_FORCEINLINE_FUNCTION ColourMatrix& operator+=(ColourMatrix& a, const ColourMatrix& b) {
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) a.entries[i] += b.entries[i];
  return a;
}

KOKKOS_FORCEINLINE_FUNCTION ColourMatrix operator*(double factor, ColourMatrix a) {
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) a.entries[i] = factor * a.entries[i];
  return a;
}

KOKKOS_FORCEINLINE_FUNCTION ColourMatrix operator*(const ComplexDouble& factor, ColourMatrix a) {
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) a.entries[i] = factor * a.entries[i];
  return a;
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

/// tr(a b†), written as sums of pairs that a compiler turns into vector instructions.
KOKKOS_FORCEINLINE_FUNCTION ComplexDouble trace_with_adjoint(const ColourMatrix& a,
                                                             const ColourMatrix& b) {
  ComplexDouble straight{};
  ComplexDouble crossed{};
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) {
    const ComplexDouble& x = a.entries[i];
    const ComplexDouble& y = b.entries[i];
    straight += {x.re * y.re, x.im * y.im};
    crossed += {x.im * y.re, x.re * y.im};
  }
  return {straight.re + straight.im, crossed.re - crossed.im};
}

}  // namespace modqcd

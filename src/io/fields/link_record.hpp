#pragma once

#include <array>
#include <cstddef>

#include "fields/algebra/third_row.hpp"

/// Arithmetic on one link as it lies in a site record: 18 doubles [row][column][re, im].
namespace modqcd::io {

inline constexpr int row_reals = 6;
inline constexpr std::size_t link_reals = 18;
inline constexpr std::size_t site_link_reals = 4 * link_reals;

/// The third row that the first two imply.
inline std::array<double, row_reals> third_row(const double* link) {
  struct Number {
    double re;
    double im;
  };
  std::array<Number, row_reals> rows{};
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {link[2 * i], link[2 * i + 1]};
  const auto entry = [&](int column) { return modqcd::third_row(rows.data(), column); };
  const Number x = entry(0), y = entry(1), z = entry(2);
  return {x.re, x.im, y.re, y.im, z.re, z.im};
}

/// The squared distance of two rows from being orthonormal, plus that of the third from
/// third_row(). It is zero just for SU(3), and not finite if an element is not.
inline double squared_su3_defect(const double* link) {
  const double* a = link;
  const double* b = link + row_reals;
  const double* c = b + row_reals;
  const auto completion = third_row(link);
  double aa = -1, bb = -1, ab_real = 0, ab_imaginary = 0, third = 0;
  for (int re = 0, im = 1; re < row_reals; re += 2, im += 2) {
    aa += a[re] * a[re] + a[im] * a[im];
    bb += b[re] * b[re] + b[im] * b[im];
    ab_real += a[re] * b[re] + a[im] * b[im];
    ab_imaginary += a[re] * b[im] - a[im] * b[re];
    const double real_error = c[re] - completion[re], imaginary_error = c[im] - completion[im];
    third += real_error * real_error + imaginary_error * imaginary_error;
  }
  return aa * aa + bb * bb + ab_real * ab_real + ab_imaginary * ab_imaginary + third;
}

/// Real single-precision files are off by up to 2e-6, and some in double are no better.
inline constexpr double su3_tolerance = 1e-5;

inline bool is_su3(const double* link) {
  return squared_su3_defect(link) <= su3_tolerance * su3_tolerance;
}

}  // namespace modqcd::io

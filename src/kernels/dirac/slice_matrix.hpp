#pragma once

#include <array>
#include <complex>
#include <vector>

#include "base/quark_action.hpp"
#include "fields/five_dim/fermion_block.hpp"
#include "kernels/dirac/site_matrix.hpp"

namespace modqcd::dirac {

/// A matrix on the fifth dimension, (p + q S)(r + t S)⁻¹, with diagonal p, q, r and t and the
/// shift S of docs/conventions.md.
///
/// The operator is D = A + H B, where H is the hopping part of Dw, B = b + c S and
/// A = (4 - M5) B + 1 - S.
struct SliceFraction {
  struct Row {
    std::complex<double> p = 1, q = 0, r = 1, t = 0;
  };
  std::vector<Row> rows;
  /// By chirality: what multiplies the P+ hop from the last slice to the first, and the P- hop
  /// back.
  std::array<double, 2> wall_masses{};
  bool is_complex = false;
  bool is_adjoint = false;

  static SliceFraction a(const QuarkAction& action);
  static SliceFraction b(const QuarkAction& action);
  static SliceFraction a_inverse(const QuarkAction& action);
  /// K = B A⁻¹.
  static SliceFraction k(const QuarkAction& action);

  [[nodiscard]] SliceFraction adjoint() const {
    return {rows, wall_masses, is_complex, !is_adjoint};
  }
};

/// A SliceFraction in device memory, as a recurrence that takes O(Ls) work. In each chirality a
/// carry u runs once around the fifth dimension:
///
///     out_s = direct_s in_s + from_carry_s u,     u ← decay_s u + to_carry_s in_s
///
/// A first pass finds what each part of the vector adds to the carry, Σ_s weight_s in_s. Mixing
/// those gives the carry that enters each part, and a second pass writes the result.
class SliceMatrix final : public SiteMatrix {
 public:
  /// SIMD vectors in the arithmetic of one precision: one for each number of a real matrix, and a
  /// real and an imaginary one if it is complex.
  struct Tables {
    DeviceBuffer steps;    ///< [chirality][slice][direct, from_carry, decay, to_carry]
    DeviceBuffer weights;  ///< [chirality][slice]
    DeviceBuffer mixing;   ///< [chirality][n]: what each part takes from that n places above it
  };

  /// An InputError if the matrix is singular.
  explicit SliceMatrix(const SliceFraction& fraction);

  [[nodiscard]] const Tables& tables(SolverPrecision precision) const {
    return precision == SolverPrecision::full ? in_double_ : in_single_;
  }
  [[nodiscard]] bool is_complex() const { return is_complex_; }
  /// The chirality whose carry runs towards larger s: 0 for P+, 1 for P-.
  [[nodiscard]] int ascending_chirality() const { return ascending_chirality_; }

 private:
  [[nodiscard]] Tables tabulate(const SliceFraction& fraction, SolverPrecision precision) const;

  bool is_complex_;
  int ascending_chirality_;
  Tables in_single_;
  Tables in_double_;
};

}  // namespace modqcd::dirac

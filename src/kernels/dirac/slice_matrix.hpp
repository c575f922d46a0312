#pragma once

#include <vector>

#include "base/quark_action.hpp"
#include "fields/five_dim/five_dim_field.hpp"

namespace modqcd::dirac {

/// A real matrix on the fifth dimension, (p + q S)(r + t S)⁻¹, with diagonal p, q, r and t and the
/// shift S of docs/conventions.md.
///
/// The operator is D = A + H B, where H is the hopping part of Dw, B = b + c S and
/// A = (4 - M5) B + 1 - S. A Wilson quark lacks the 1 - S.
struct SliceFraction {
  struct Row {
    double p = 1, q = 0, r = 1, t = 0;
  };
  std::vector<Row> rows;
  double mass = 0;
  bool is_adjoint = false;

  static SliceFraction a(const QuarkAction& action);
  static SliceFraction b(const QuarkAction& action);
  static SliceFraction a_inverse(const QuarkAction& action);
  /// K = B A⁻¹.
  static SliceFraction k(const QuarkAction& action);

  [[nodiscard]] SliceFraction adjoint() const { return {rows, mass, !is_adjoint}; }
};

/// A SliceFraction in device memory, as a recurrence that takes O(Ls) work. In each chirality a
/// carry u runs once around the fifth dimension:
///
///     out_s = direct_s in_s + from_carry_s u,     u ← decay_s u + to_carry_s in_s
///
/// A first pass finds what each part of the vector adds to the carry, Σ_s weight_s in_s. Mixing
/// those gives the carry that enters each part, and a second pass writes the result.
class SliceMatrix {
 public:
  /// An InputError if the matrix is singular.
  SliceMatrix(const SliceFraction& fraction, SolverPrecision precision);

  /// Vectors [chirality][slice][direct, from_carry, decay, to_carry].
  [[nodiscard]] const DeviceBuffer& steps() const { return steps_; }
  /// Vectors [chirality][slice].
  [[nodiscard]] const DeviceBuffer& weights() const { return weights_; }
  /// Vectors [chirality][n]: how much each part takes from the part n places above it.
  [[nodiscard]] const DeviceBuffer& mixing() const { return mixing_; }
  /// The chirality whose carry runs towards larger s: 0 for P+, 1 for P-.
  [[nodiscard]] int ascending_chirality() const { return ascending_chirality_; }

 private:
  DeviceBuffer steps_;
  DeviceBuffer weights_;
  DeviceBuffer mixing_;
  int ascending_chirality_;
};

}  // namespace modqcd::dirac

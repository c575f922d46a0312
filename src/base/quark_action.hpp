#pragma once

#include <array>
#include <complex>
#include <vector>

#include "base/geometry.hpp"

namespace modqcd {

/// The Möbius domain-wall operator of docs/conventions.md. Shamir is b = 1, c = 0.
struct QuarkAction {
  double mass = 0;
  double m5 = 0;
  std::vector<double> b;  ///< one for each slice
  std::vector<double> c;
  std::array<std::complex<double>, dimensions> boundary{1.0, 1.0, 1.0, -1.0};
  /// Multiplies the hops in each direction, for an anisotropic lattice.
  std::array<double, dimensions> hop_weights{1, 1, 1, 1};
  /// Without the terms that join the slices, the first slice is a Wilson quark of mass -M5.
  bool is_wilson = false;
  /// Empty, or for a zMöbius quark the imaginary part that b and c share on each slice.
  std::vector<double> imaginary_parts{};

  static QuarkAction moebius(double mass, double m5, int ls, double b, double c) {
    return {mass, m5, std::vector(ls, b), std::vector(ls, c)};
  }

  static QuarkAction wilson(double mass) {
    QuarkAction action = moebius(0, -mass, 2, 1, 0);
    action.is_wilson = true;
    return action;
  }

  [[nodiscard]] int ls() const { return static_cast<int>(b.size()); }

  [[nodiscard]] bool is_complex() const { return !imaginary_parts.empty(); }
  [[nodiscard]] std::complex<double> b_on(int s) const {
    return {b[s], is_complex() ? imaginary_parts[s] : 0};
  }
  [[nodiscard]] std::complex<double> c_on(int s) const { return {c[s], b_on(s).imag()}; }

  /// The slice where P- η enters and P+ q leaves. The other chiralities use slice 0.
  [[nodiscard]] int far_wall() const { return is_wilson ? 0 : ls() - 1; }

  /// Of Dw: 4 - M5 on an isotropic lattice.
  [[nodiscard]] double diagonal() const {
    return hop_weights[0] + hop_weights[1] + hop_weights[2] + hop_weights[3] - m5;
  }

  /// The conserved axial current is known only for such actions.
  [[nodiscard]] bool has_constant_coefficients() const {
    for (int s = 1; s < ls(); ++s) {
      if (b[s] != b[0] || c[s] != c[0]) return false;
    }
    return !is_complex();
  }

  bool operator==(const QuarkAction&) const = default;
};

}  // namespace modqcd

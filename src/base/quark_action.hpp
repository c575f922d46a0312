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

  static QuarkAction moebius(double mass, double m5, int ls, double b, double c) {
    return {mass, m5, std::vector(ls, b), std::vector(ls, c)};
  }

  [[nodiscard]] int ls() const { return static_cast<int>(b.size()); }

  /// The conserved axial current is known only for such actions.
  [[nodiscard]] bool has_constant_coefficients() const {
    for (int s = 1; s < ls(); ++s) {
      if (b[s] != b[0] || c[s] != c[0]) return false;
    }
    return true;
  }

  bool operator==(const QuarkAction&) const = default;
};

}  // namespace modqcd

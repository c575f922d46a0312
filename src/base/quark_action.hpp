#pragma once

#include <array>
#include <complex>
#include <vector>

#include "base/geometry.hpp"

namespace modqcd {

/// A lattice whose spacing is finer in one direction, in the terms of docs/clover.md.
struct Anisotropy {
  double xi_0 = 1;  ///< the bare ratio of the spacings
  double nu = 1;    ///< the bare speed of light
  int time = time_direction;

  [[nodiscard]] std::array<double, dimensions> hop_weights() const {
    std::array<double, dimensions> weights{};
    for (int mu = 0; mu < dimensions; ++mu) weights[mu] = mu == time ? 1 : nu / xi_0;
    return weights;
  }
};

/// The Möbius domain-wall operator of docs/conventions.md, or the Wilson-clover operator of
/// docs/clover.md. Shamir is b = 1, c = 0.
struct QuarkAction {
  double mass = 0;
  double m5 = 0;
  std::vector<double> b;  ///< one for each slice
  std::vector<double> c;
  std::array<std::complex<double>, dimensions> boundary{1.0, 1.0, 1.0, -1.0};
  /// Multiplies the hops in each direction, for an anisotropic lattice.
  std::array<double, dimensions> hop_weights{1, 1, 1, 1};
  /// A quark without a fifth dimension: Dw, whose mass is -M5, and perhaps a clover term.
  bool is_wilson = false;
  /// Empty, or for a zMöbius quark the imaginary part that b and c share on each slice.
  std::vector<double> imaginary_parts{};
  /// The clover coefficient of a Wilson quark in each plane μν, as csw[μ][ν] with μ < ν.
  std::array<std::array<double, dimensions>, dimensions> csw{};

  static QuarkAction moebius(double mass, double m5, int ls, double b, double c) {
    return {mass, m5, std::vector(ls, b), std::vector(ls, c)};
  }

  static QuarkAction wilson(double mass) {
    QuarkAction action = moebius(mass, -mass, 1, 1, 0);
    action.is_wilson = true;
    return action;
  }

  static QuarkAction clover(double mass, double csw) { return clover(mass, csw, csw, {}); }

  static QuarkAction clover(double mass, double csw_space, double csw_time,
                            const Anisotropy& anisotropy) {
    QuarkAction action = wilson(mass);
    action.hop_weights = anisotropy.hop_weights();
    for (int nu = 0; nu < dimensions; ++nu) {
      for (int mu = 0; mu < nu; ++mu) {
        const bool has_time = mu == anisotropy.time || nu == anisotropy.time;
        action.csw[mu][nu] = has_time ? csw_time : csw_space / anisotropy.xi_0;
      }
    }
    return action;
  }

  [[nodiscard]] int ls() const { return is_wilson ? 1 : static_cast<int>(b.size()); }
  [[nodiscard]] bool has_clover_term() const { return csw != decltype(csw){}; }

  [[nodiscard]] bool is_complex() const { return !imaginary_parts.empty(); }
  [[nodiscard]] std::complex<double> b_on(int s) const {
    return {b[s], is_complex() ? imaginary_parts[s] : 0};
  }
  [[nodiscard]] std::complex<double> c_on(int s) const { return {c[s], b_on(s).imag()}; }

  /// The slice where P- η enters and P+ q leaves. The other chiralities use slice 0.
  [[nodiscard]] int far_wall() const { return ls() - 1; }

  /// The diagonal term of Dw, which is 4 - M5 on an isotropic lattice.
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

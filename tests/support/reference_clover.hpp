// The Wilson-clover operator of docs/clover.md, formula by formula, with no thought for speed.
#pragma once

#include <array>

#include "support/reference_fields.hpp"

namespace reference {

struct CloverAction {
  double mass = 0;
  double csw_space = 0;
  double csw_time = 0;
  double xi_0 = 1;
  double nu = 1;
  std::array<Complex, 4> boundary{1, 1, 1, -1};
};

class CloverOperator {
 public:
  CloverOperator(const Torus& torus, Links links, const CloverAction& action);

  /// D ψ
  [[nodiscard]] Fermion apply(const Fermion& psi) const;
  /// M ψ on the odd sites, where M = 1 - H A⁻¹ H A⁻¹ and D = A + H; zero elsewhere.
  [[nodiscard]] Fermion apply_schur(const Fermion& psi) const;

 private:
  using SiteMatrix = Eigen::Matrix<Complex, 12, 12, Eigen::DontAlign>;

  /// The sum of the four plaquettes around a site.
  [[nodiscard]] ColourMatrix leaves(int site, int mu, int nu) const;
  [[nodiscard]] Fermion hop(const Fermion& psi) const;
  static Fermion times(const std::vector<SiteMatrix>& matrices, Fermion psi);

  Torus torus_;
  Links links_;  // with the boundary phases
  std::array<double, 4> weights_;
  std::vector<SiteMatrix> a_;
  std::vector<SiteMatrix> a_inverse_;
};

}  // namespace reference

// The Möbius operator of docs/conventions.md, formula by formula, with no thought for speed.
#pragma once

#include <array>
#include <vector>

#include "support/reference_fields.hpp"

namespace reference {

struct Action {
  double mass = 0;
  double m5 = 0;
  /// One value per slice: their number is Ls.
  std::vector<double> b;
  std::vector<double> c;
  std::array<Complex, 4> boundary{1, 1, 1, -1};
  /// Empty, or the imaginary part of both b and c on each slice.
  std::vector<double> imaginary{};

  [[nodiscard]] Complex b_on(int s) const { return {b[s], imaginary.empty() ? 0 : imaginary[s]}; }
  [[nodiscard]] Complex c_on(int s) const { return {c[s], imaginary.empty() ? 0 : imaginary[s]}; }
};

/// One source's share of the Ward correlators, indexed by the lattice's own time.
struct WardSums {
  std::vector<double> pp;
  std::vector<double> pj5q;
  /// Meaningful for constant b and c only.
  std::vector<double> pa0;
};

class MoebiusOperator {
 public:
  MoebiusOperator(const Torus& torus, Links links, Action action);

  /// D ψ
  [[nodiscard]] Fermion5D apply(const Fermion5D& psi) const;
  /// D† ψ
  [[nodiscard]] Fermion5D apply_adjoint(const Fermion5D& psi) const;
  /// M ψ on the odd sites, where M = 1 - H K H K, D = A + H B and K = B A⁻¹; zero elsewhere.
  [[nodiscard]] Fermion5D apply_schur(const Fermion5D& psi) const;
  /// M† ψ
  [[nodiscard]] Fermion5D apply_schur_adjoint(const Fermion5D& psi) const;
  /// (1 - c_s Dw) e_s
  [[nodiscard]] Fermion5D right_hand_side(const Fermion& source) const;
  /// |D ψ - rhs| / |rhs|
  [[nodiscard]] double true_residual(const Fermion5D& psi, const Fermion& source) const;
  /// ψ to a true residual of 1e-13, by CG on D†D without preconditioning.
  [[nodiscard]] Fermion5D solve(const Fermion& source) const;

  [[nodiscard]] Fermion quark(const Fermion5D& psi) const;
  [[nodiscard]] WardSums ward_sums(const Fermion5D& psi, const Fermion& source) const;

 private:
  /// Dw ψ for sign = 1 and Dw† ψ for sign = -1.
  [[nodiscard]] Fermion wilson(const Fermion& psi, double sign) const;
  /// S ψ for sign = 1 and S† ψ for sign = -1.
  [[nodiscard]] Fermion5D shift(const Fermion5D& psi, double sign) const;
  /// H ψ for sign = 1 and H† ψ for sign = -1.
  [[nodiscard]] Fermion5D hop(const Fermion5D& psi, double sign) const;
  /// K ψ for sign = 1 and K† ψ for sign = -1.
  [[nodiscard]] Fermion5D mix_slices(const Fermion5D& psi, double sign) const;
  [[nodiscard]] Fermion5D odd_part(Fermion5D psi) const;
  /// e_s
  [[nodiscard]] Fermion5D on_walls(const Fermion& source) const;

  Torus torus_;
  Links links_;  // with the boundary phases
  Action action_;
  int ls_;
};

}  // namespace reference

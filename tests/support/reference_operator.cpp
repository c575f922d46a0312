#include "support/reference_operator.hpp"

#include <Eigen/LU>
#include <stdexcept>
#include <utility>

namespace reference {
namespace {

constexpr int t_axis = 3;

/// P+ for sign = 1 and P- for sign = -1.
SpinMatrix chiral(double sign) {
  return (SpinMatrix::Identity() + sign * gamma5()) / 2.0;
}

Fermion times(const SpinMatrix& matrix, Fermion psi) {
  for (Spinor& site : psi) {
    site = matrix * site;
  }
  return psi;
}

/// a x + b y
Fermion combine(Complex a, Fermion x, Complex b, const Fermion& y) {
  for (std::size_t site = 0; site < x.size(); ++site) {
    x[site] = a * x[site] + b * y[site];
  }
  return x;
}

Fermion5D combine(double a, Fermion5D x, double b, const Fermion5D& y) {
  for (std::size_t s = 0; s < x.size(); ++s) {
    x[s] = combine(a, std::move(x[s]), b, y[s]);
  }
  return x;
}

double squared_norm(const Fermion5D& psi) {
  return dot(psi, psi).real();
}

Complex inner(const Spinor& left, const Spinor& right) {
  return left.conjugate().cwiseProduct(right).sum();
}

}  // namespace

MoebiusOperator::MoebiusOperator(const Torus& torus, Links links, Action action)
    : torus_(torus),
      links_(std::move(links)),
      action_(std::move(action)),
      ls_(static_cast<int>(action_.b.size())) {
  for (int site = 0; site < torus_.volume(); ++site) {
    for (int mu = 0; mu < 4; ++mu) {
      if (torus_.point(site)[mu] == torus_.extents[mu] - 1) {
        links_[site][mu] *= action_.boundary[mu];
      }
    }
  }
}

Fermion MoebiusOperator::wilson(const Fermion& psi, double sign) const {
  Fermion result = combine(4 - action_.m5, psi, 0, psi);
  for (int mu = 0; mu < 4; ++mu) {
    const SpinMatrix forward = SpinMatrix::Identity() - sign * gamma(mu);
    const SpinMatrix backward = SpinMatrix::Identity() + sign * gamma(mu);
    for (int site = 0; site < torus_.volume(); ++site) {
      const int ahead = torus_.neighbour(site, mu, 1);
      const int behind = torus_.neighbour(site, mu, -1);
      result[site] -= 0.5 * (forward * psi[ahead] * links_[site][mu].transpose() +
                             backward * psi[behind] * links_[behind][mu].conjugate());
    }
  }
  return result;
}

Fermion5D MoebiusOperator::shift(const Fermion5D& psi, double sign) const {
  Fermion5D result(ls_);
  for (int s = 0; s < ls_; ++s) {
    result[s] = combine(s == ls_ - 1 ? -action_.mass : 1, times(chiral(-sign), psi[(s + 1) % ls_]),
                        s == 0 ? -action_.mass : 1, times(chiral(sign), psi[(s + ls_ - 1) % ls_]));
  }
  return result;
}

Fermion5D MoebiusOperator::apply(const Fermion5D& psi) const {
  const Fermion5D shifted = shift(psi, 1);
  Fermion5D result = combine(1, psi, -1, shifted);
  for (int s = 0; s < ls_; ++s) {
    const Fermion mixed = combine(action_.b_on(s), psi[s], action_.c_on(s), shifted[s]);
    result[s] = combine(1, result[s], 1, wilson(mixed, 1));
  }
  return result;
}

Fermion5D MoebiusOperator::apply_adjoint(const Fermion5D& psi) const {
  Fermion5D diagonal(ls_);
  Fermion5D to_shift(ls_);
  for (int s = 0; s < ls_; ++s) {
    const Fermion hopped = wilson(psi[s], -1);
    diagonal[s] = combine(conj(action_.b_on(s)), hopped, 1, psi[s]);
    to_shift[s] = combine(conj(action_.c_on(s)), hopped, -1, psi[s]);
  }
  return combine(1, diagonal, 1, shift(to_shift, -1));
}

Fermion5D MoebiusOperator::hop(const Fermion5D& psi, double sign) const {
  Fermion5D result(ls_);
  for (int s = 0; s < ls_; ++s)
    result[s] = combine(1, wilson(psi[s], sign), action_.m5 - 4, psi[s]);
  return result;
}

Fermion5D MoebiusOperator::mix_slices(const Fermion5D& psi, double sign) const {
  Fermion5D result = combine(0, psi, 0, psi);
  for (const int chirality : {1, -1}) {
    Eigen::MatrixXcd a = Eigen::MatrixXcd::Zero(ls_, ls_);
    Eigen::MatrixXcd b = a;
    for (int s = 0; s < ls_; ++s) {
      const int next = (s - chirality + ls_) % ls_;
      const double wall = next == s - chirality ? 1 : -action_.mass;
      a(s, s) = action_.b_on(s) * (4 - action_.m5) + 1.0;
      a(s, next) = (action_.c_on(s) * (4 - action_.m5) - 1.0) * wall;
      b(s, s) = action_.b_on(s);
      b(s, next) = action_.c_on(s) * wall;
    }
    const Eigen::MatrixXcd k = b * a.inverse();
    for (int r = 0; r < ls_; ++r) {
      const Fermion part = times(chiral(chirality), psi[r]);
      for (int s = 0; s < ls_; ++s) {
        result[s] = combine(1, result[s], sign > 0 ? k(s, r) : conj(k(r, s)), part);
      }
    }
  }
  return result;
}

Fermion5D MoebiusOperator::odd_part(Fermion5D psi) const {
  for (int site = 0; site < torus_.volume(); ++site) {
    const Point x = torus_.point(site);
    if ((x[0] + x[1] + x[2] + x[3]) % 2 == 1) continue;
    for (Fermion& slice : psi) slice[site].setZero();
  }
  return psi;
}

Fermion5D MoebiusOperator::apply_schur(const Fermion5D& psi) const {
  const Fermion5D odd = odd_part(psi);
  return combine(1, odd, -1, hop(mix_slices(hop(mix_slices(odd, 1), 1), 1), 1));
}

Fermion5D MoebiusOperator::apply_schur_adjoint(const Fermion5D& psi) const {
  const Fermion5D odd = odd_part(psi);
  return combine(1, odd, -1, mix_slices(hop(mix_slices(hop(odd, -1), -1), -1), -1));
}

Fermion5D MoebiusOperator::on_walls(const Fermion& source) const {
  Fermion5D walls(ls_, Fermion(torus_.volume(), Spinor::Zero()));
  walls.front() = times(chiral(1), source);
  walls.back() = times(chiral(-1), source);
  return walls;
}

Fermion5D MoebiusOperator::right_hand_side(const Fermion& source) const {
  Fermion5D result = on_walls(source);
  for (int s = 0; s < ls_; ++s) {
    result[s] = combine(1, result[s], -action_.c_on(s), wilson(result[s], 1));
  }
  return result;
}

double MoebiusOperator::true_residual(const Fermion5D& psi, const Fermion& source) const {
  return relative_distance(apply(psi), right_hand_side(source));
}

Fermion5D MoebiusOperator::solve(const Fermion& source) const {
  constexpr int iteration_limit = 5000;
  Fermion5D residual = right_hand_side(source);
  const double goal = 1e-26 * squared_norm(residual);
  Fermion5D psi = combine(0, residual, 0, residual);
  Fermion5D direction = apply_adjoint(residual);
  double gradient_norm = squared_norm(direction);
  for (int iteration = 0; iteration < iteration_limit; ++iteration) {
    const Fermion5D image = apply(direction);
    const double step = gradient_norm / squared_norm(image);
    psi = combine(1, psi, step, direction);
    residual = combine(1, residual, -step, image);
    if (squared_norm(residual) <= goal) {
      return psi;
    }
    const Fermion5D gradient = apply_adjoint(residual);
    const double previous = std::exchange(gradient_norm, squared_norm(gradient));
    direction = combine(1, gradient, gradient_norm / previous, direction);
  }
  throw std::runtime_error("the reference CG did not converge");
}

Fermion MoebiusOperator::quark(const Fermion5D& psi) const {
  return combine(1, times(chiral(-1), psi[0]), 1, times(chiral(1), psi[ls_ - 1]));
}

WardSums MoebiusOperator::ward_sums(const Fermion5D& psi, const Fermion& source) const {
  const double b = action_.b[0];
  const double c = action_.c[0];
  const Fermion q = quark(psi);
  const Fermion midpoint =
      combine(1, times(chiral(1), psi[ls_ / 2 - 1]), 1, times(chiral(-1), psi[ls_ / 2]));
  const Fermion5D chi = combine(b, psi, c, combine(1, shift(psi, 1), 1, on_walls(source)));
  const SpinMatrix plus = gamma5() * (SpinMatrix::Identity() + gamma(t_axis));
  const SpinMatrix minus = gamma5() * (SpinMatrix::Identity() - gamma(t_axis));

  const std::vector<double> zeros(torus_.extents[t_axis]);
  WardSums sums{zeros, zeros, zeros};
  for (int site = 0; site < torus_.volume(); ++site) {
    const int t = torus_.point(site)[t_axis];
    const int later = torus_.neighbour(site, t_axis, 1);
    const ColourMatrix& link = links_[site][t_axis];
    sums.pp[t] += q[site].squaredNorm();
    sums.pj5q[t] += midpoint[site].squaredNorm();
    for (int s = 0; s < ls_; ++s) {
      const int r = ls_ - 1 - s;
      const Complex current = inner(chi[r][later], plus * chi[s][site] * link.conjugate()) -
                              inner(chi[r][site], minus * chi[s][later] * link.transpose());
      sums.pa0[t] += (s < ls_ / 2 ? -1 : 1) * current.real() / (2 * (b + c));
    }
  }
  return sums;
}

}  // namespace reference

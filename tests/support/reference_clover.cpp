#include "support/reference_clover.hpp"

#include <Eigen/LU>
#include <utility>

namespace reference {

CloverOperator::CloverOperator(const Torus& torus, Links links, const CloverAction& action)
    : torus_(torus), links_(std::move(links)) {
  const double in_space = action.nu / action.xi_0;
  weights_ = {in_space, in_space, in_space, 1};
  for (int site = 0; site < torus_.volume(); ++site) {
    for (int mu = 0; mu < 4; ++mu) {
      if (torus_.point(site)[mu] == torus_.extents[mu] - 1) links_[site][mu] *= action.boundary[mu];
    }
  }
  for (int site = 0; site < torus_.volume(); ++site) {
    SiteMatrix a = (action.mass + 1 + 3 * in_space) * SiteMatrix::Identity();
    for (int nu = 0; nu < 4; ++nu) {
      const double csw = nu == 3 ? action.csw_time : action.csw_space / action.xi_0;
      for (int mu = 0; mu < nu; ++mu) {
        const ColourMatrix q = leaves(site, mu, nu);
        const ColourMatrix field_strength = (q - q.adjoint()) / 8;
        const SpinMatrix spin = gamma(mu) * gamma(nu);
        for (Eigen::Index i = 0; i < 16; ++i) {
          a.block<3, 3>(i / 4 * 3, i % 4 * 3) -= csw / 2 * spin(i / 4, i % 4) * field_strength;
        }
      }
    }
    a_.push_back(a);
    a_inverse_.emplace_back(a.inverse());
  }
}

ColourMatrix CloverOperator::leaves(int site, int mu, int nu) const {
  const std::array<std::pair<int, int>, 4> round{{{mu, 1}, {nu, 1}, {mu, -1}, {nu, -1}}};
  ColourMatrix sum = ColourMatrix::Zero();
  for (int first = 0; first < 4; ++first) {
    ColourMatrix leaf = ColourMatrix::Identity();
    for (int side = 0, at = site; side < 4; ++side) {
      const auto [direction, step] = round[(first + side) % 4];
      const int next = torus_.neighbour(at, direction, step);
      leaf *= step > 0 ? links_[at][direction] : ColourMatrix(links_[next][direction].adjoint());
      at = next;
    }
    sum += leaf;
  }
  return sum;
}

Fermion CloverOperator::hop(const Fermion& psi) const {
  Fermion result(psi.size(), Spinor::Zero());
  for (int mu = 0; mu < 4; ++mu) {
    const SpinMatrix forward = SpinMatrix::Identity() - gamma(mu);
    const SpinMatrix backward = SpinMatrix::Identity() + gamma(mu);
    for (int site = 0; site < torus_.volume(); ++site) {
      const int ahead = torus_.neighbour(site, mu, 1);
      const int behind = torus_.neighbour(site, mu, -1);
      result[site] -= weights_[mu] / 2 *
                      (forward * psi[ahead] * links_[site][mu].transpose() +
                       backward * psi[behind] * links_[behind][mu].conjugate());
    }
  }
  return result;
}

Fermion CloverOperator::times(const std::vector<SiteMatrix>& matrices, Fermion psi) {
  for (std::size_t site = 0; site < psi.size(); ++site) {
    Eigen::Map<Eigen::Matrix<Complex, 12, 1>> entries(psi[site].data());
    entries = matrices[site].lazyProduct(entries).eval();
  }
  return psi;
}

Fermion CloverOperator::apply(const Fermion& psi) const {
  Fermion result = times(a_, psi);
  const Fermion hopped = hop(psi);
  for (std::size_t site = 0; site < psi.size(); ++site) result[site] += hopped[site];
  return result;
}

Fermion CloverOperator::apply_schur(const Fermion& psi) const {
  Fermion result = hop(times(a_inverse_, hop(times(a_inverse_, psi))));
  for (int site = 0; site < torus_.volume(); ++site) {
    const Point x = torus_.point(site);
    const bool is_odd = (x[0] + x[1] + x[2] + x[3]) % 2 == 1;
    result[site] = (is_odd ? 1.0 : 0.0) * (psi[site] - result[site]);
  }
  return result;
}

}  // namespace reference

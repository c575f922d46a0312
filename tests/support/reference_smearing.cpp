#include "support/reference_smearing.hpp"

#include <algorithm>

namespace reference {
namespace {

ColourMatrix exponential(const ColourMatrix& x) {
  ColourMatrix sum = ColourMatrix::Identity();
  ColourMatrix term = sum;
  for (int order = 1; order < 60; ++order) {
    term = term * x / static_cast<double>(order);
    sum += term;
  }
  return sum;
}

}  // namespace

ColourMatrix traceless_antihermitian(const ColourMatrix& m) {
  const ColourMatrix difference = m - m.adjoint();
  return difference / 2.0 - difference.trace() / 6.0 * ColourMatrix::Identity();
}

Fermion gaussian_smeared(const Torus& torus, const Links& links, Fermion psi, double width,
                         int steps) {
  for (int step = 0; step < steps; ++step) {
    const Fermion old = psi;
    for (int site = 0; site < torus.volume(); ++site) {
      Spinor laplacian = -6.0 * old[site];
      for (int i = 0; i < 3; ++i) {
        const int behind = torus.neighbour(site, i, -1);
        laplacian += old[torus.neighbour(site, i, 1)] * links[site][i].transpose() +
                     old[behind] * links[behind][i].conjugate();
      }
      psi[site] += width * width / (4 * steps) * laplacian;
    }
  }
  return psi;
}

ColourMatrix staples(const Torus& torus, const Links& links, int site, int mu, int directions) {
  ColourMatrix sum = ColourMatrix::Zero();
  for (int nu = 0; nu < directions; ++nu) {
    if (nu == mu) continue;
    const int above = torus.neighbour(site, nu, 1);
    const int below = torus.neighbour(site, nu, -1);
    sum += links[site][nu] * links[above][mu] * links[torus.neighbour(site, mu, 1)][nu].adjoint();
    sum += links[below][nu].adjoint() * links[below][mu] * links[torus.neighbour(below, mu, 1)][nu];
  }
  return sum;
}

Links stout_smeared(const Torus& torus, const Links& links, double rho, int directions) {
  Links smeared = links;
  for (int site = 0; site < torus.volume(); ++site) {
    for (int mu = 0; mu < directions; ++mu) {
      const ColourMatrix loops =
          staples(torus, links, site, mu, directions) * links[site][mu].adjoint();
      smeared[site][mu] = exponential(rho * traceless_antihermitian(loops)) * links[site][mu];
    }
  }
  return smeared;
}

double gauge_theta(const Torus& torus, const Links& links, int directions) {
  std::vector<double> slices(torus.extents[3]);
  for (int site = 0; site < torus.volume(); ++site) {
    ColourMatrix divergence = ColourMatrix::Zero();
    for (int i = 0; i < directions; ++i)
      divergence += links[site][i] - links[torus.neighbour(site, i, -1)][i];
    slices[torus.point(site)[3]] += traceless_antihermitian(divergence).squaredNorm() / 3;
  }
  return *std::max_element(slices.begin(), slices.end()) * torus.extents[3] / torus.volume();
}

}  // namespace reference

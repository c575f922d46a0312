#include "support/reference_measurements.hpp"

#include <numbers>

namespace reference {

double plaquette(const Torus& torus, const Links& links) {
  double sum = 0;
  for (int site = 0; site < torus.volume(); ++site) {
    for (int mu = 0; mu < 4; ++mu) {
      for (int nu = 0; nu < mu; ++nu) {
        const ColourMatrix loop = links[site][mu] * links[torus.neighbour(site, mu, 1)][nu] *
                                  links[torus.neighbour(site, nu, 1)][mu].adjoint() *
                                  links[site][nu].adjoint();
        sum += loop.trace().real() / 3;
      }
    }
  }
  return sum / (6.0 * torus.volume());
}

double link_trace(const Links& links) {
  double sum = 0;
  for (const auto& site : links) {
    for (const ColourMatrix& link : site) {
      sum += link.trace().real() / 3;
    }
  }
  return sum / (4.0 * static_cast<double>(links.size()));
}

std::vector<Complex> meson_density(const Propagator& first, const Propagator& second,
                                   const SpinMatrix& sink, const SpinMatrix& source) {
  const SpinMatrix left = gamma5() * sink;
  const SpinMatrix right = source * gamma5();
  std::vector<Complex> density(first.size());
  for (int spins = 0; spins < 256; ++spins) {
    const int alpha = spins % 4;
    const int beta = spins / 4 % 4;
    const int rho = spins / 16 % 4;
    const int sigma = spins / 64;
    const Complex factor = left(alpha, beta) * right(rho, sigma);
    for (std::size_t site = 0; factor != 0.0 && site < first.size(); ++site) {
      density[site] +=
          factor * (first[site][beta][rho] * second[site][alpha][sigma].adjoint()).trace();
    }
  }
  return density;
}

std::vector<Complex> correlator(const Torus& torus, const std::vector<Complex>& density,
                                const std::array<int, 3>& momentum, const Point& origin) {
  const int slices = torus.extents[3];
  std::vector<Complex> result(slices);
  for (int site = 0; site < torus.volume(); ++site) {
    const Point x = torus.point(site);
    double angle = 0;
    for (int i = 0; i < 3; ++i) {
      angle += 2 * std::numbers::pi * momentum[i] * (x[i] - origin[i]) / torus.extents[i];
    }
    result[(x[3] - origin[3] + slices) % slices] += std::polar(1.0, -angle) * density[site];
  }
  return result;
}

}  // namespace reference

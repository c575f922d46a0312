#include "support/reference_measurements.hpp"

#include <numbers>
#include <stdexcept>

namespace reference {
namespace {

struct Permutation {
  std::array<int, 3> of;
  double sign;
};

/// Also the entries of ε that are not zero.
constexpr std::array<Permutation, 6> permutations{{{{0, 1, 2}, 1},
                                                   {{1, 2, 0}, 1},
                                                   {{2, 0, 1}, 1},
                                                   {{1, 0, 2}, -1},
                                                   {{0, 2, 1}, -1},
                                                   {{2, 1, 0}, -1}}};

SpinMatrix spin_part(const Propagator& propagator, std::size_t site, int sink, int source) {
  SpinMatrix matrix;
  for (int i = 0; i < 16; ++i) matrix(i) = propagator[site][i / 4][i % 4](sink, source);
  return matrix;
}

/// ε_abc ε_def ⟨q1 q2 q3 q̄3 q̄2 q̄1⟩ for fixed spins, where sink quark k meets source quark
/// wick.of[k].
Complex contracted(const std::array<const Propagator*, 3>& lines, std::size_t site,
                   const std::array<int, 3>& alpha, const std::array<int, 3>& beta,
                   const Permutation& wick) {
  Complex sum = 0;
  for (const Permutation& sink : permutations) {
    for (const Permutation& source : permutations) {
      Complex product = wick.sign * sink.sign * source.sign;
      for (int k = 0; k < 3; ++k) {
        product *= (*lines[k])[site][alpha[k]][beta[wick.of[k]]](sink.of[k], source.of[wick.of[k]]);
      }
      sum += product;
    }
  }
  return sum;
}

}  // namespace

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

std::vector<Complex> nucleon_density(const Propagator& up, const Propagator& down,
                                     const SpinMatrix& projector) {
  const SpinMatrix b = gamma(0) * gamma(2);
  std::vector<Complex> density(up.size());
  for (std::size_t site = 0; site < up.size(); ++site) {
    for (const Permutation& sink : permutations) {
      for (const Permutation& source : permutations) {
        const SpinMatrix u_ad = spin_part(up, site, sink.of[0], source.of[0]);
        const SpinMatrix d_be = b * spin_part(down, site, sink.of[1], source.of[1]) * b;
        const SpinMatrix p_u_cf = projector * spin_part(up, site, sink.of[2], source.of[2]);
        density[site] -= sink.sign * source.sign *
                         (p_u_cf.trace() * (d_be * u_ad.transpose()).trace() +
                          (p_u_cf * d_be.transpose() * u_ad).trace());
      }
    }
  }
  return density;
}

std::vector<Complex> wick_density(const std::vector<Propagator>& quarks,
                                  const std::vector<ThreeQuarks>& products, const SpinMatrix& sink,
                                  const SpinMatrix& source, const SpinMatrix& projector) {
  const SpinMatrix barred = gamma(3) * source.adjoint() * gamma(3);
  std::vector<Complex> density(quarks.front().size());
  for (int spins = 0; spins < 4096; ++spins) {
    const std::array alpha{spins % 4, spins / 4 % 4, spins / 16 % 4};
    const std::array beta{spins / 64 % 4, spins / 256 % 4, spins / 1024};
    const Complex factor =
        sink(alpha[0], alpha[1]) * barred(beta[1], beta[0]) * projector(beta[2], alpha[2]);
    if (factor == 0.0) continue;
    for (const ThreeQuarks& left : products) {
      const auto& f = left.flavours;
      for (const ThreeQuarks& right : products) {
        for (const Permutation& wick : permutations) {
          const auto& g = right.flavours;
          if (f != std::array{g[wick.of[0]], g[wick.of[1]], g[wick.of[2]]}) continue;
          for (std::size_t site = 0; site < density.size(); ++site) {
            density[site] +=
                factor * left.weight * right.weight *
                contracted({&quarks[f[0]], &quarks[f[1]], &quarks[f[2]]}, site, alpha, beta, wick);
          }
        }
      }
    }
  }
  return density;
}

Eigen::MatrixXcd dense(const Propagator& propagator, int site) {
  Eigen::MatrixXcd matrix(12, 12);
  for (int row = 0; row < 12; ++row) {
    for (int column = 0; column < 12; ++column) {
      matrix(row, column) = propagator[site][row / 3][column / 3](row % 3, column % 3);
    }
  }
  return matrix;
}

double relative_distance(const std::vector<Complex>& actual, const std::vector<Complex>& expected) {
  if (actual.size() != expected.size()) throw std::logic_error("the two lists differ in length");
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    difference += std::norm(actual[i] - expected[i]);
    size += std::norm(expected[i]);
  }
  return std::sqrt(difference / size);
}

}  // namespace reference

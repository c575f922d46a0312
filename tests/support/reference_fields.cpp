#include "support/reference_fields.hpp"

#include <cmath>
#include <random>
#include <utility>

namespace reference {
namespace {

class Noise {
 public:
  explicit Noise(unsigned seed) : engine_(seed) {}

  template <typename Matrix>
  Matrix matrix() {
    Matrix result;
    for (int entry = 0; entry < result.size(); ++entry) {
      result(entry) = Complex{normal_(engine_), normal_(engine_)};
    }
    return result;
  }

  /// Gram-Schmidt on the first two rows; the third follows from them.
  ColourMatrix special_unitary(double roughness) {
    ColourMatrix u = ColourMatrix::Identity() + roughness * matrix<ColourMatrix>();
    u.row(0).normalize();
    u.row(1) -= u.row(0).dot(u.row(1)) * u.row(0);
    u.row(1).normalize();
    for (int a = 0; a < 3; ++a) {
      const int b = (a + 1) % 3;
      const int c = (a + 2) % 3;
      u(2, a) = std::conj(u(0, b) * u(1, c) - u(0, c) * u(1, b));
    }
    return u;
  }

 private:
  std::mt19937 engine_;
  std::normal_distribution<double> normal_;
};

}  // namespace

int Torus::volume() const {
  return extents[0] * extents[1] * extents[2] * extents[3];
}

int Torus::index(const Point& point) const {
  int site = 0;
  for (int mu = 3; mu >= 0; --mu) {
    site = site * extents[mu] + (point[mu] % extents[mu] + extents[mu]) % extents[mu];
  }
  return site;
}

Point Torus::point(int site) const {
  Point result{};
  for (int mu = 0; mu < 4; ++mu) {
    result[mu] = site % extents[mu];
    site /= extents[mu];
  }
  return result;
}

int Torus::neighbour(int site, int mu, int steps) const {
  Point moved = point(site);
  moved[mu] += steps;
  return index(moved);
}

SpinMatrix gamma(int mu) {
  const Complex i{0, 1};
  static const std::array<std::array<Complex, 16>, 4> entries{{
      {0, 0, 0, i, 0, 0, i, 0, 0, -i, 0, 0, -i, 0, 0, 0},
      {0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0},
      {0, 0, i, 0, 0, 0, 0, -i, -i, 0, 0, 0, 0, i, 0, 0},
      {0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0},
  }};
  return SpinMatrix(entries.at(mu).data());
}

SpinMatrix gamma5() {
  static const SpinMatrix product = gamma(0) * gamma(1) * gamma(2) * gamma(3);
  return product;
}

SpinMatrix gamma_product(const std::string& name) {
  SpinMatrix product = SpinMatrix::Identity();
  for (std::size_t letter = 1; letter < name.size(); letter += 2) {
    const auto mu = static_cast<int>(std::string("xyzt5").find(name[letter]));
    product *= mu == 4 ? gamma5() : gamma(mu);
  }
  return product;
}

Links random_links(const Torus& torus, unsigned seed, double roughness) {
  Noise noise(seed);
  Links links(torus.volume());
  for (auto& site : links) {
    for (ColourMatrix& link : site) {
      link = noise.special_unitary(roughness);
    }
  }
  return links;
}

GaugeRotation random_rotation(const Torus& torus, unsigned seed) {
  Noise noise(seed);
  GaugeRotation rotation(torus.volume());
  for (ColourMatrix& site : rotation) {
    site = noise.special_unitary(10.0);
  }
  return rotation;
}

Fermion random_fermion(const Torus& torus, unsigned seed) {
  return random_fermion_5d(torus, 1, seed).front();
}

Fermion5D random_fermion_5d(const Torus& torus, int ls, unsigned seed) {
  Noise noise(seed);
  Fermion5D fermion(ls, Fermion(torus.volume()));
  for (Fermion& slice : fermion) {
    for (Spinor& site : slice) {
      site = noise.matrix<Spinor>();
    }
  }
  return fermion;
}

Propagator random_propagator(const Torus& torus, unsigned seed) {
  Noise noise(seed);
  Propagator propagator(torus.volume());
  for (auto& site : propagator) {
    for (auto& row : site) {
      for (ColourMatrix& block : row) {
        block = noise.matrix<ColourMatrix>();
      }
    }
  }
  return propagator;
}

Fermion point_source(const Torus& torus, const Point& position, int spin, int colour) {
  Fermion source(torus.volume(), Spinor::Zero());
  source[torus.index(position)](spin, colour) = 1;
  return source;
}

Links rotated(const Torus& torus, const GaugeRotation& rotation, Links links) {
  for (int site = 0; site < torus.volume(); ++site) {
    for (int mu = 0; mu < 4; ++mu) {
      links[site][mu] =
          rotation[site] * links[site][mu] * rotation[torus.neighbour(site, mu, 1)].adjoint();
    }
  }
  return links;
}

Fermion rotated(const GaugeRotation& rotation, Fermion fermion) {
  for (std::size_t site = 0; site < fermion.size(); ++site) {
    fermion[site] *= rotation[site].transpose();
  }
  return fermion;
}

Fermion5D rotated(const GaugeRotation& rotation, Fermion5D fermion) {
  for (Fermion& slice : fermion) {
    slice = rotated(rotation, std::move(slice));
  }
  return fermion;
}

Propagator rotated(const GaugeRotation& rotation, int source_site, Propagator propagator) {
  for (std::size_t site = 0; site < propagator.size(); ++site) {
    for (auto& row : propagator[site]) {
      for (ColourMatrix& block : row) {
        block = rotation[site] * block * rotation[source_site].adjoint();
      }
    }
  }
  return propagator;
}

Complex dot(const Fermion5D& left, const Fermion5D& right) {
  Complex sum = 0;
  for (std::size_t s = 0; s < left.size(); ++s) {
    for (std::size_t site = 0; site < left[s].size(); ++site) {
      sum += left[s][site].conjugate().cwiseProduct(right[s][site]).sum();
    }
  }
  return sum;
}

double relative_distance(const Fermion5D& actual, const Fermion5D& expected) {
  double squared = 0;
  for (std::size_t s = 0; s < expected.size(); ++s) {
    for (std::size_t site = 0; site < expected[s].size(); ++site) {
      squared += (actual.at(s).at(site) - expected[s][site]).squaredNorm();
    }
  }
  return std::sqrt(squared / dot(expected, expected).real());
}

}  // namespace reference

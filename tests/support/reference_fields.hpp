// Plain whole-lattice fields for checking the real ones. Nothing here shares code with src/.
#pragma once

#include <Eigen/Core>
#include <array>
#include <complex>
#include <string>
#include <vector>

namespace reference {

using Complex = std::complex<double>;
using Point = std::array<int, 4>;

// Row-major storage makes a vector of these the canonical sequence of site records.
using ColourMatrix = Eigen::Matrix<Complex, 3, 3, Eigen::RowMajor | Eigen::DontAlign>;
using SpinMatrix = Eigen::Matrix<Complex, 4, 4, Eigen::RowMajor | Eigen::DontAlign>;
/// Rows are spins and columns colours: γ ψ is `gamma * psi`, U ψ is `psi * link.transpose()`.
using Spinor = Eigen::Matrix<Complex, 4, 3, Eigen::RowMajor | Eigen::DontAlign>;

using Links = std::vector<std::array<ColourMatrix, 4>>;
using Fermion = std::vector<Spinor>;
/// Indexed [s][site].
using Fermion5D = std::vector<Fermion>;
/// Indexed [site][sink spin][source spin](sink colour, source colour).
using Propagator = std::vector<std::array<std::array<ColourMatrix, 4>, 4>>;
/// One rotation Ω(x) per site.
using GaugeRotation = std::vector<ColourMatrix>;

/// A periodic lattice, its sites counted with x fastest.
struct Torus {
  Point extents;

  [[nodiscard]] int volume() const;
  /// Coordinates outside the lattice wrap around.
  [[nodiscard]] int index(const Point& point) const;
  [[nodiscard]] Point point(int site) const;
  [[nodiscard]] int neighbour(int site, int mu, int steps) const;
};

/// γx, γy, γz, γt for mu = 0 to 3.
SpinMatrix gamma(int mu);
SpinMatrix gamma5();
/// "1", or a product such as "gtg5".
SpinMatrix gamma_product(const std::string& name);

// The same seed gives the same field on every rank.

/// SU(3) links, near the identity for a small `roughness` and fully disordered for a large one.
Links random_links(const Torus& torus, unsigned seed, double roughness = 0.3);
GaugeRotation random_rotation(const Torus& torus, unsigned seed);
Fermion random_fermion(const Torus& torus, unsigned seed);
Fermion5D random_fermion_5d(const Torus& torus, int ls, unsigned seed);
Propagator random_propagator(const Torus& torus, unsigned seed);

Fermion point_source(const Torus& torus, const Point& position, int spin, int colour);

/// Ω(x) U_μ(x) Ω(x+μ)†
Links rotated(const Torus& torus, const GaugeRotation& rotation, Links links);
/// Ω(x) ψ(x)
Fermion rotated(const GaugeRotation& rotation, Fermion fermion);
Fermion5D rotated(const GaugeRotation& rotation, Fermion5D fermion);
/// Ω(x) S(x) Ω(source)†
Propagator rotated(const GaugeRotation& rotation, int source_site, Propagator propagator);

/// Σ left† right
Complex dot(const Fermion5D& left, const Fermion5D& right);
/// |actual - expected| / |expected|
double relative_distance(const Fermion5D& actual, const Fermion5D& expected);

}  // namespace reference

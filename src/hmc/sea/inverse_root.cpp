// 1/√x = (2/π) ∫ dt / (t² + x), from 0 to ∞. Put t = √low sn(u)/cn(u), with Jacobi's elliptic
// functions of the parameter 1 - low/high. The midpoint rule in u then gives Zolotarev's optimal
// approximation, as Hale, Higham and Trefethen found.
#include "hmc/sea/inverse_root.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace modqcd::hmc {
namespace {

/// By the arithmetic-geometric mean.
class EllipticFunctions {
 public:
  /// The parameter is 1 - `complement`.
  explicit EllipticFunctions(double complement) {
    for (double b = std::sqrt(complement); mean_ - b > 1e-15 * mean_;) {
      const double a = mean_;
      moduli_.push_back((a - b) / (a + b));
      mean_ = (a + b) / 2;
      b = std::sqrt(a * b);
    }
  }

  [[nodiscard]] double quarter_period() const { return std::numbers::pi / 2 / mean_; }

  /// sn(u) / cn(u)
  [[nodiscard]] double tangent(double u) const {
    double amplitude = std::ldexp(mean_ * u, static_cast<int>(moduli_.size()));
    for (auto modulus = moduli_.rbegin(); modulus != moduli_.rend(); ++modulus) {
      amplitude = (amplitude + std::asin(*modulus * std::sin(amplitude))) / 2;
    }
    return std::tan(amplitude);
  }

 private:
  double mean_ = 1;
  std::vector<double> moduli_;
};

std::vector<Pole> midpoint_rule(double low, double high, int points) {
  const EllipticFunctions elliptic(low / high);
  const double spacing = elliptic.quarter_period() / points;
  std::vector<Pole> poles;
  for (int i = 0; i < points; ++i) {
    // The shifts pair up with the product low × high, and the smaller ones suffer less rounding.
    const int lower = std::min(i, points - 1 - i);
    const double small = low * std::pow(elliptic.tangent((lower + 0.5) * spacing), 2);
    const double shift = i == lower ? small : low * high / small;
    const double slope = std::sqrt((shift + low) * (shift + high) / high);  // dt/du
    poles.push_back({2 / std::numbers::pi * spacing * slope, shift});
  }
  return poles;
}

}  // namespace

// The error is largest at the ends, and the same at both.
std::vector<Pole> inverse_root(double low, double high, double tolerance) {
  constexpr int most_poles = 64;
  constexpr double rounding = 1e-13;
  for (int points = 1;; ++points) {
    std::vector<Pole> poles = midpoint_rule(low, high, points);
    double sum = 0;
    for (const Pole& pole : poles) sum += pole.weight / (low + pole.shift);
    const double error = std::abs(sum * std::sqrt(low) - 1);
    if (error <= std::max(tolerance, rounding) || points == most_poles) return poles;
  }
}

}  // namespace modqcd::hmc

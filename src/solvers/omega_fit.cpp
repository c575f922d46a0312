// The best fit meets the target at as many nodes as it has slices, and has equal errors between
// them. So the fit interpolates, and moves its nodes until the errors are level.
#include "solvers/omega_fit.hpp"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <tuple>
#include <unsupported/Eigen/Polynomials>
#include <utility>

namespace modqcd {
namespace {

/// Interpolation loses about as many digits as the fit gains.
using Real = long double;
using Reals = std::vector<Real>;
using Number = std::complex<double>;

/// A fit with a smaller error than this would have its ω decided by rounding, and not by the
/// target.
constexpr double small_enough = 1e-7;

Real sign_function(std::span<const Number> omega, Real x) {
  std::complex<Real> plus = 1;
  std::complex<Real> minus = 1;
  for (const std::complex<Real> w : omega) {
    plus *= w + x;
    minus *= w - x;
  }
  return (plus - minus).real() / (plus + minus).real();
}

/// Maps [0, 1] to [0, range]: evenly where a sign function rises, and logarithmically beyond.
class Axis {
 public:
  Axis(std::span<const Number> omega, double range) {
    for (const Number w : omega) slope_ += 1 / std::abs(w);
    end_ = std::asinh(slope_ * range);
  }

  Real operator()(Real fraction) const { return std::sinh(fraction * end_) / slope_; }

 private:
  Real slope_ = 0;
  Real end_;
};

/// The coefficients of f(x) = Π (ω_s + x), up to a factor. Its odd part over its even part is ε.
struct Polynomial {
  Eigen::Matrix<Real, Eigen::Dynamic, 1> coefficients;

  [[nodiscard]] Real sign_function(Real x) const {
    const Real plus = Eigen::poly_eval_horner(coefficients, x);
    const Real minus = Eigen::poly_eval_horner(coefficients, -x);
    return (plus - minus) / (plus + minus);
  }
};

/// By Richards' continued fraction: with the node k and z = ε(k), ε(x) is
/// z (k δ + x z) / (k z + x δ), where δ(x) is again a sign function, of one degree less.
Polynomial interpolate(std::span<const Number> target, const Reals& nodes) {
  const auto n = static_cast<int>(nodes.size());
  Reals z;
  for (const Real node : nodes) z.push_back(sign_function(target, node));
  for (int j = 0; j < n; ++j) {
    for (int i = j + 1; i < n; ++i) {
      z[i] = z[j] * (nodes[j] * z[i] - nodes[i] * z[j]) / (nodes[j] * z[j] - nodes[i] * z[i]);
    }
  }
  Polynomial f{decltype(f.coefficients)::Unit(n + 1, 0)};
  for (int j = n - 1; j >= 0; --j) {
    for (int power = n - j; power > 0; --power) {
      f.coefficients(power) +=
          f.coefficients(power - 1) / nodes[j] * (power % 2 == 1 ? z[j] : 1 / z[j]);
    }
  }
  return f;
}

Polynomial level_errors(std::span<const Number> target, int degree, double range) {
  constexpr int rounds = 150;
  constexpr int samples = 8;       // between two nodes
  constexpr Real boldness = 0.04;  // twice as much makes the nodes swing
  const Axis axis(target, range);
  Reals gaps(degree + 1, 1);
  gaps.back() = 0.3;  // the error peaks at its end, and not in its middle
  for (int round = 0;; ++round) {
    Reals edges{0};
    std::partial_sum(gaps.begin(), gaps.end(), std::back_inserter(edges));
    const Real length = edges.back();
    Reals nodes;
    for (int i = 1; i <= degree; ++i) nodes.push_back(axis(edges[i] / length));
    Polynomial f = interpolate(target, nodes);
    if (round == rounds) return f;

    for (int i = 0; i <= degree; ++i) {
      Real error = std::numeric_limits<Real>::epsilon();
      for (int k = 1; k <= samples; ++k) {
        const Real x = axis((edges[i] + gaps[i] * k / samples) / length);
        error = std::max(error, std::abs(f.sign_function(x) - sign_function(target, x)));
      }
      gaps[i] /= length * std::pow(error, boldness);
    }
  }
}

/// The same on every machine, unless a last bit happens to decide the last digit.
double to_eight_digits(Real x) {
  const std::string text = fmt::format("{:.7e}", static_cast<double>(x));
  double rounded = 0;
  std::from_chars(text.data(), text.data() + text.size(), rounded);  // which heeds no locale
  return rounded;
}

Omegas best_fit(std::span<const Number> target, int ls, double range) {
  const Eigen::PolynomialSolver<Real, Eigen::Dynamic> solver(
      level_errors(target, ls, range).coefficients);
  Omegas omega;
  for (const std::complex<Real> root : solver.roots()) {
    omega.emplace_back(to_eight_digits(-root.real()), to_eight_digits(root.imag()));
  }
  return omega;
}

/// Falling, with each conjugate beside its partner.
void sort_by_size(Omegas& omega) {
  std::ranges::sort(omega, std::greater{},
                    [](Number w) { return std::tuple(std::abs(w), w.real(), w.imag()); });
}

/// χ_0 … χ_ls, over χ_0 + χ_ls.
Eigen::VectorXcd profile(const Omegas& omega, double x) {
  Eigen::VectorXcd chi = Eigen::VectorXcd::Ones(std::ssize(omega) + 1);
  for (int s = 0; s < std::ssize(omega); ++s) chi(s + 1) = chi(s) * (omega[s] - x) / (omega[s] + x);
  return chi / (1.0 + chi(std::ssize(omega)));
}

}  // namespace

Omegas omegas_of(const QuarkAction& action) {
  Omegas omega;
  for (int s = 0; s < action.ls(); ++s) omega.push_back(1.0 / (action.b_on(s) + action.c_on(s)));
  return omega;
}

std::optional<double> b_minus_c(const QuarkAction& action) {
  constexpr double rounding = 1e-12;
  const double first = action.b.front() - action.c.front();
  for (int s = 1; s < action.ls(); ++s) {
    if (std::abs(action.b[s] - action.c[s] - first) > rounding) return std::nullopt;
  }
  return first;
}

QuarkAction with_omegas(QuarkAction action, const Omegas& omega) {
  const double half_difference = b_minus_c(action).value() / 2;
  action.b = action.c = action.imaginary_parts = {};
  for (const Number w : omega) {
    const Number half_sum = 0.5 / w;
    action.b.push_back(half_sum.real() + half_difference);
    action.c.push_back(half_sum.real() - half_difference);
    action.imaginary_parts.push_back(half_sum.imag());
  }
  if (std::ranges::count(action.imaginary_parts, 0.0) == action.ls()) action.imaginary_parts = {};
  return action;
}

// The spectrum of Dw + M5 spans [0, 8] on the unit field, and a thermalised field moves its lower
// end up. This shift gives the 1.42 that is commonly used for M5 = 1.8 and b - c = 1.
std::optional<double> usual_range(const QuarkAction& action) {
  constexpr double shift = 0.626;
  constexpr double nearly_singular = 0.1;
  double range = 0;
  for (const double end : {shift - action.m5, 8 - action.m5}) {
    const double denominator = 2 + b_minus_c(action).value() * end;
    if (denominator < nearly_singular) return std::nullopt;
    range = std::max(range, std::abs(end) / denominator);
  }
  return std::round(100 * range) / 100;
}

double sign_error(const Omegas& one, const Omegas& other, double range) {
  constexpr int samples = 2000;
  const Axis axis(one, range);
  Real error = 0;
  for (int i = 1; i <= samples; ++i) {
    const Real x = axis(Real{1} * i / samples);
    error = std::max(error, std::abs(sign_function(one, x) - sign_function(other, x)));
  }
  return static_cast<double>(error);
}

// The slices that the fit does not need are copied from the target, and it fits the target's rest.
Omegas fit_omegas(const Omegas& target, int ls, double range) {
  Omegas paired = target;
  sort_by_size(paired);
  std::stable_partition(paired.begin(), paired.end(), [](Number w) { return w.imag() == 0; });
  Omegas omega;
  for (int copied = ls - 2; copied >= 0; copied -= 2) {
    omega = best_fit(std::span(paired).subspan(copied), ls - copied, range);
    omega.insert(omega.end(), paired.begin(), paired.begin() + copied);
    if (sign_error(target, omega, range) < small_enough) break;
  }
  sort_by_size(omega);
  Omegas placed(ls);
  for (int i = 0; i < ls; ++i) placed[i % 2 == 0 ? i / 2 : ls - 1 - i / 2] = omega[i];
  return placed;
}

// Least squares over x, with a small penalty that keeps the weights of order one.
std::vector<std::vector<Number>> slice_weights(const Omegas& target, const StandIn& stand_in) {
  constexpr int samples = 2000;
  constexpr double penalty = 1e-10 * samples;
  const auto size = std::ssize(stand_in.omega) + 1;
  Eigen::MatrixXcd gram = penalty * Eigen::MatrixXcd::Identity(size, size);
  Eigen::MatrixXcd overlaps = Eigen::MatrixXcd::Zero(size, std::ssize(target) + 1);
  for (int i = 0; i < samples; ++i) {
    const double x = stand_in.range * ((2 * i + 1.0) / samples - 1);
    const Eigen::VectorXcd given = profile(stand_in.omega, x);
    gram += given.conjugate().lazyProduct(given.transpose());
    overlaps += given.conjugate().lazyProduct(profile(target, x).transpose());
  }
  const Eigen::LDLT<Eigen::MatrixXcd> factors(gram);
  std::vector<std::vector<Number>> weights;
  for (const auto& overlap : overlaps.colwise()) {
    const Eigen::VectorXcd row = factors.solve(overlap);
    weights.emplace_back(row.begin(), row.end());
  }
  return weights;
}

}  // namespace modqcd

#include "solvers/chebyshev.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "fields/five_dim/block_algebra.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "solvers/parts.hpp"

namespace modqcd {
namespace {

/// The filter's interval starts at a node of the quadrature below. With this many nodes below that
/// one, the start is at most a quarter too high.
constexpr int nodes_to_resolve = 8;
constexpr int fewest_steps = 48;
constexpr int most_steps = 4096;

/// The filter is cosh of this at λ = 0. More would drown the upper modes in the rounding of the
/// lowest, and less would take more vectors.
constexpr double steepness = 6;

/// Block Lanczos uses the noise streams 0 to 3 for its starting vectors.
constexpr int noise_stream = 4;

/// Plain Lanczos from a noise vector gives a Gauss quadrature of the spectral density. By the
/// Chebyshev-Markov-Stieltjes inequalities, the weights of the nodes below a node add up to no more
/// than the share of the spectrum that lies below it. A quadrature needs no reorthogonalisation.
class PlainLanczos {
 public:
  explicit PlainLanczos(LinearOperator& a)
      : a_(a),
        vectors_{FermionBlock(a.space(), 1, SolverPrecision::single),
                 starting_vector(a.space(), noise_stream),
                 FermionBlock(a.space(), 1, SolverPrecision::single)} {}

  [[nodiscard]] int steps() const { return static_cast<int>(diagonal_.size()); }

  void step() {
    const Blocks current = Blocks(vectors_).subspan(1, 1);
    const Blocks next = Blocks(vectors_).last(1);
    a_.apply(current.front(), next.front());
    const double alpha = inner_products(current, next).front().real();
    const double previous_beta = off_diagonal_.empty() ? 0 : off_diagonal_.back();
    add_combinations(Blocks(vectors_).first(2), Coefficients{-previous_beta, -alpha}, next);
    const double beta = std::sqrt(inner_products(next, next).front().real());
    if (!std::isfinite(1 / beta + beta)) throw SolveError("the eigensolver met NaN");
    scale(for_all_columns(1 / beta), next.front());
    diagonal_.push_back(alpha);
    off_diagonal_.push_back(beta);
    std::rotate(vectors_.begin(), vectors_.begin() + 1, vectors_.end());
  }

  /// The nodes of the quadrature, in rising order.
  [[nodiscard]] Eigen::VectorXd nodes() const {
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(Eigen::VectorXd::Map(diagonal_.data(), steps()),
                                  Eigen::VectorXd::Map(off_diagonal_.data(), steps() - 1),
                                  Eigen::EigenvaluesOnly);
    return solver.eigenvalues();
  }

  /// A node's weight is the residue, at that node, of the continued fraction 1 / (λ - α₀ - β₀² / (λ
  /// - α₁ - …)).
  [[nodiscard]] double weight_of(double node) const {
    double denominator = node - diagonal_.back();
    double derivative = 1;
    for (int k = steps() - 2; k >= 0; --k) {
      const double ratio = off_diagonal_[k] / denominator;
      derivative = 1 + ratio * ratio * derivative;
      denominator = node - diagonal_[k] - off_diagonal_[k] * ratio;
    }
    return 1 / derivative;
  }

 private:
  LinearOperator& a_;
  std::vector<FermionBlock> vectors_;  ///< previous, current, next
  std::vector<double> diagonal_;
  std::vector<double> off_diagonal_;
};

struct Estimate {
  int nodes_below = 0;
  double from = 0;
  double highest = 0;
};

Estimate estimate(const PlainLanczos& lanczos, double share) {
  const Eigen::VectorXd nodes = lanczos.nodes();
  int node = 0;
  for (double below = 0; below < share && node + 2 < lanczos.steps(); ++node) {
    below += lanczos.weight_of(nodes(node));
  }
  return {node, nodes(node), nodes(lanczos.steps() - 1)};
}

}  // namespace

Chebyshev Chebyshev::rising_to(double height, double from, double to) {
  const double rise_per_degree = std::acosh((to + from) / (to - from));
  return {static_cast<int>(std::ceil(std::acosh(height) / rise_per_degree)), from, to};
}

Chebyshev Chebyshev::of_degree(int degree, double height, double to) {
  const double argument = std::cosh(std::acosh(height) / degree);
  return {degree, to * (argument - 1) / (argument + 1), to};
}

double Chebyshev::at_zero() const {
  return std::cosh(degree * std::acosh((to + from) / (to - from)));
}

// From T_{k+1} = 2 y T_k - T_{k-1}. The ratio is T_k / T_{k+1} at λ = 0.
std::vector<ChebyshevStep> Chebyshev::steps() const {
  const double centre = (from + to) / 2;
  const double half_width = (to - from) / 2;
  std::vector<ChebyshevStep> steps{{1 / centre, 0}};
  double ratio = half_width / centre;
  while (std::ssize(steps) < degree) {
    const double before = std::exchange(ratio, 1 / (2 * centre / half_width - ratio));
    steps.push_back({2 * ratio / half_width, before * ratio});
  }
  return steps;
}

// The change is kept divided by the product of the momenta. A step then has the form of one of CG,
// and so the same fused kernels.
void ChebyshevFilter::apply(const FermionBlock& in, const FermionBlock& out, const Update& update) {
  const FermionBlock v = workspace()->scratch_like(in);
  const FermionBlock change = workspace()->scratch_like(in);
  const std::vector<ChebyshevStep> steps = polynomial_.steps();
  a_.apply(in, change, {for_all_columns(-steps.front().length)});
  const FermionBlock* current = &in;
  double scale = 1;
  for (const ChebyshevStep& step : std::span(steps).subspan(1)) {
    const PerColumn last_scale = for_all_columns(scale);
    scale *= step.momentum;
    a_.apply_to_new({*std::exchange(current, &v), last_scale, change, v}, change,
                    {for_all_columns(-step.length / scale), &change});
  }
  const std::array terms{Term{for_all_columns(1), *current}, Term{for_all_columns(scale), change}};
  combine(for_all_columns(polynomial_.at_zero()), terms, 0, v);
  update.carry_out(v, out);
}

void damp(LinearOperator& a, const Chebyshev& polynomial, const FermionBlock& v) {
  ChebyshevFilter filter(a, polynomial);
  const Update to_unit{for_all_columns(1 / polynomial.at_zero())};
  for_each_part(v, [&](const Part& of) { filter.apply(of(v), of(v), to_unit); });
}

FermionBlock starting_vector(const FermionSpace& space, int number) {
  FermionBlock noise(space, 1, SolverPrecision::single);
  fill_with_noise(noise, CountedRandom(0, "eigensolver"), number);
  scale(for_all_columns(1 / std::sqrt(space.dimension())), noise);
  return noise;
}

// Only the filter's upper end is wanted, and a filter for half of the spectrum is found in the
// fewest Lanczos steps.
double top_of_spectrum(LinearOperator& a) {
  const double count = std::min(a.space().dimension() / 2, 1e9);
  return choose_filter(a, static_cast<int>(count), [] {}).polynomial.to;
}

FilterChoice choose_filter(LinearOperator& a, int count,
                           const std::function<void()>& between_steps) {
  // One noise vector counts n eigenvalues to within √n.
  const double lifted = 1.1 * count + 4 * std::sqrt(count) + 8;
  const comm::Communicator& ranks = a.space().ranks();
  PlainLanczos lanczos(a);
  Estimate found;
  for (int steps = fewest_steps; found.nodes_below < nodes_to_resolve && steps <= most_steps;
       steps += steps / 4) {
    while (lanczos.steps() < steps) {
      between_steps();
      lanczos.step();
    }
    if (ranks.is_leader()) found = estimate(lanczos, lifted / a.space().dimension());
    ranks.broadcast(std::as_writable_bytes(std::span(&found, 1)));
  }

  // An eigenvalue above the interval would be lifted too, and the highest node lies just below it.
  return {Chebyshev::rising_to(std::cosh(steepness), found.from, 1.05 * found.highest),
          lanczos.steps()};
}

}  // namespace modqcd

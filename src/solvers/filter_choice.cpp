// Plain Lanczos from a noise vector gives a Gauss quadrature of the spectral density. By the
// Chebyshev-Markov-Stieltjes inequalities, the weights of the nodes below a node add up to no more
// than the share of the spectrum that lies below it.
#include "solvers/filter_choice.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <vector>

#include "base/errors.hpp"

namespace modqcd {
namespace {

/// The interval starts at a node. With so many below it, it lies at most a quarter too high.
constexpr int nodes_to_resolve = 8;
constexpr int fewest_steps = 48;
constexpr int most_steps = 4096;

/// The filter is cosh of this at λ = 0. More would drown the upper modes in the rounding of the
/// lowest, and less would take more vectors.
constexpr double steepness = 6;

/// Without reorthogonalisation, which a quadrature does not need.
class PlainLanczos {
 public:
  explicit PlainLanczos(HermitianOperator& a)
      : a_(a),
        vectors_{PlainVector(a.vector_size()), noise_vector(a, HermitianOperator::block),
                 PlainVector(a.vector_size())} {}

  [[nodiscard]] int steps() const { return static_cast<int>(diagonal_.size()); }

  void step() {
    const comm::Communicator& ranks = a_.lattice().communicator;
    const Vectors current = Vectors(vectors_).subspan(1, 1);
    const Vectors next = Vectors(vectors_).last(1);
    a_.filter({.degree = 1, .from = -1, .to = 1}, current, next);  // -A
    const double alpha = -inner_products(ranks, current, next).front().real();
    const double previous_beta = off_diagonal_.empty() ? 0 : off_diagonal_.back();
    add_combinations(Vectors(vectors_).first(2), Coefficients{previous_beta, alpha}, next);
    const double beta = std::sqrt(inner_products(ranks, next, next).front().real());
    if (!std::isfinite(1 / beta + beta)) throw SolveError("the eigensolver met NaN");
    recombine(next, Coefficients{-1 / beta});
    diagonal_.push_back(alpha);
    off_diagonal_.push_back(beta);
    std::rotate(vectors_.begin(), vectors_.begin() + 1, vectors_.end());
  }

  [[nodiscard]] Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> quadrature() const {
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(Eigen::VectorXd::Map(diagonal_.data(), steps()),
                                  Eigen::VectorXd::Map(off_diagonal_.data(), steps() - 1));
    return solver;
  }

 private:
  HermitianOperator& a_;
  std::vector<PlainVector> vectors_;  ///< previous, current, next
  std::vector<double> diagonal_;
  std::vector<double> off_diagonal_;
};

struct Estimate {
  int nodes_below = 0;
  double from = 0;
  double highest = 0;
};

Estimate estimate(const PlainLanczos& lanczos, double share) {
  const auto rule = lanczos.quadrature();
  int node = 0;
  for (double below = 0; below < share && node + 2 < lanczos.steps(); ++node) {
    below += std::pow(rule.eigenvectors()(0, node), 2);
  }
  return {node, rule.eigenvalues()(node), rule.eigenvalues()(lanczos.steps() - 1)};
}

}  // namespace

FilterChoice choose_filter(HermitianOperator& a, int count,
                           const std::function<void()>& between_steps) {
  // One noise vector counts n eigenvalues to within √n.
  const double lifted = 1.1 * count + 4 * std::sqrt(count) + 8;
  const comm::Communicator& ranks = a.lattice().communicator;
  PlainLanczos lanczos(a);
  Estimate found;
  for (int steps = fewest_steps; found.nodes_below < nodes_to_resolve && steps <= most_steps;
       steps += steps / 4) {
    while (lanczos.steps() < steps) {
      between_steps();
      lanczos.step();
    }
    if (ranks.is_leader()) found = estimate(lanczos, lifted / dimension_of(a));
    ranks.broadcast(std::as_writable_bytes(std::span(&found, 1)));
  }

  // An eigenvalue above the interval would be lifted too, and the highest node lies just below it.
  const double to = 1.05 * found.highest;
  const double rise_per_degree = std::acosh((to + found.from) / (to - found.from));
  return {{static_cast<int>(std::ceil(steepness / rise_per_degree)), found.from, to},
          lanczos.steps()};
}

}  // namespace modqcd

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

namespace modqcd {
namespace {

/// The interval starts at a node. With so many below it, it lies at most a quarter too high.
constexpr int nodes_to_resolve = 8;
constexpr int fewest_steps = 48;
constexpr int most_steps = 4096;

/// The filter is cosh of this at λ = 0. More would drown the upper modes in the rounding of the
/// lowest, and less would take more vectors.
constexpr double steepness = 6;

/// Block Lanczos starts from the streams before this one.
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

  [[nodiscard]] Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> quadrature() const {
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(Eigen::VectorXd::Map(diagonal_.data(), steps()),
                                  Eigen::VectorXd::Map(off_diagonal_.data(), steps() - 1));
    return solver;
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
  const auto rule = lanczos.quadrature();
  int node = 0;
  for (double below = 0; below < share && node + 2 < lanczos.steps(); ++node) {
    below += std::pow(rule.eigenvectors()(0, node), 2);
  }
  return {node, rule.eigenvalues()(node), rule.eigenvalues()(lanczos.steps() - 1)};
}

}  // namespace

// With y = (centre - A) / half_width: T_0 = 1, T_1 = y and T_{k+1} = 2 y T_k - T_{k-1}.
void ChebyshevFilter::apply(const FermionBlock& in, const FermionBlock& out, const Update& update) {
  const double centre = (polynomial_.from + polynomial_.to) / 2;
  const double half_width = (polynomial_.to - polynomial_.from) / 2;
  FermionBlock current = workspace()->scratch_like(in);
  FermionBlock other = workspace()->scratch_like(in);
  copy(in, current);
  for (int k = 0; k < polynomial_.degree; ++k) {
    const double weight = (k == 0 ? 1 : 2) / half_width;
    add(for_all_columns(weight * centre), current, other, k == 0 ? 0 : -1);
    a_.apply(current, other, {for_all_columns(-weight), &other});
    std::swap(current, other);
  }
  update.carry_out(current, out);
}

FermionBlock starting_vector(const FermionSpace& space, int number) {
  FermionBlock noise(space, 1, SolverPrecision::single);
  fill_with_noise(noise, CountedRandom(0, "eigensolver"), number);
  scale(for_all_columns(1 / std::sqrt(space.dimension())), noise);
  return noise;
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
  const double to = 1.05 * found.highest;
  const double rise_per_degree = std::acosh((to + found.from) / (to - found.from));
  return {{static_cast<int>(std::ceil(steepness / rise_per_degree)), found.from, to},
          lanczos.steps()};
}

}  // namespace modqcd

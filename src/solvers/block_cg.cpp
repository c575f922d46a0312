// With N = A†A, the residuals R = A†(B - A X) are kept as Q C, with orthonormal Q and an upper
// triangular C. An iteration is
//
//     D = Q + D S†;   β = (D† N D)⁻¹;   X += D β C;   Q S = Q - N D β;   C = S C
//
// To save a pass over memory, it stores U = Q S in place of Q. So R = U F, where F is the C before.
#include "solvers/block_cg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/square_algebra.hpp"
#include "solvers/dense.hpp"
#include "solvers/parts.hpp"

namespace modqcd {
namespace {

using dense::entries;
using dense::Matrix;
using dense::product;

/// A reliable update is due after so many iterations, or when |r|² has fallen by this factor.
constexpr int longest_search = 40;
constexpr double allowed_fall = 1e-3;

/// Single precision cannot resolve a column that is so nearly a combination of the others.
constexpr double least_independence = 2e-3;

class BlockIteration {
 public:
  BlockIteration(LinearOperator& a, const FermionBlock& b, const FermionBlock& x, const Goal& goal)
      : a_(a),
        b_(b),
        x_(x),
        goal_(goal),
        reference_(goal.reference ? *goal.reference : squared_norms(b)),
        one_(Matrix::Identity(b.columns(), b.columns())) {}

  /// Whether it met the goal. Otherwise x is as good as it got.
  bool run() {
    if (refresh()) return true;
    while (is_sound_ && iteration_ < goal_.max_iterations) {
      if (goal_.before_iteration) goal_.before_iteration(iteration_);
      step();
      if (refresh_is_due() && refresh()) return true;
    }
    return false;
  }

  [[nodiscard]] int iterations() const { return iteration_; }

 private:
  [[nodiscard]] FermionBlock borrow() const {
    return a_.workspace()->zeros(x_.space(), x_.columns(), SolverPrecision::single);
  }

  Matrix gram(const FermionBlock& v) {
    return dense::with_rows(v.columns(), gram_matrix(v, partial_sums_));
  }

  /// Finds S from U.
  void factorise() {
    s_ = dense::cholesky_factor(gram(u_));
    const Eigen::ArrayXd independence =
        s_.diagonal().real().array() / s_.colwise().norm().transpose().array();
    is_sound_ = (independence > least_independence).all();
  }

  void step() {
    ++iteration_;
    const Matrix to_q = dense::inverse_of_upper(s_);
    mix_columns(u_, entries(to_q), d_, entries(s_.adjoint()), d_);
    for_each_part(d_, [&](const Part& of) { a_.apply(of(d_), of(z_)); });
    const Matrix root = dense::inverse_of_upper(dense::cholesky_factor(gram(z_)));
    const Matrix beta = product(root, root.adjoint());
    is_sound_ = beta.allFinite();
    if (!is_sound_) return;
    for_each_part(z_, [&](const Part& of) { a_.apply_adjoint(of(z_), of(z_)); });

    f_ = product(s_, f_);
    mix_columns(progress_, entries(one_), d_, entries(product(beta, f_)), progress_);
    mix_columns(u_, entries(to_q), z_, entries(-beta), u_);
    factorise();
  }

  [[nodiscard]] bool refresh_is_due() const {
    if (!is_sound_ || iteration_ == goal_.max_iterations) return true;
    const Matrix c = product(s_, f_);
    const Matrix unscaled = product(c, frame_);
    bool seems_converged = true;
    for (int i = 0; i < b_.columns(); ++i) {
      // Estimates |b - A x|² from |r|², since their ratio changes slowly.
      const double system = unscaled.col(i).squaredNorm() * system_[i] / normal_[i];
      seems_converged = seems_converged && system <= target(i);
    }
    return seems_converged || iteration_ - last_refresh_ >= longest_search ||
           dense::inverse_of_upper(c).squaredNorm() * allowed_fall > 1;
  }

  [[nodiscard]] double target(int column) const {
    return goal_.tolerance * goal_.tolerance * reference_[column];
  }

  /// A reliable update: replaces U by what the true residuals give. Returns whether they meet the
  /// goal.
  bool refresh() {
    const FermionBlock wide = a_.workspace()->scratch_like(x_);
    if (iteration_ > 0) {
      copy(progress_, wide);
      add_combinations({&wide, 1}, entries(frame_), {&x_, 1});
      progress_.set_zero();
    }
    const PerColumn before = system_;
    const FermionBlock r = a_.workspace()->scratch_like(x_);
    for_each_part(r, [&](const Part& of) {
      PerColumn norms{};
      const FermionBlock b = of(b_);
      a_.apply(of(x_), of(r), {for_all_columns(-1), &b, &norms});
      of.put(norms, system_);
      a_.apply_adjoint(of(r), of(r), {.squared_norms = &norms});
      of.put(norms, normal_);
    });

    bool is_met = true;
    bool has_gained = false;
    for (int i = 0; i < b_.columns(); ++i) {
      is_met = is_met && system_[i] <= target(i);
      has_gained = has_gained || (system_[i] > target(i) && system_[i] < before[i]);
    }
    if (is_met || !is_sound_) return is_met;

    if (iteration_ == 0) {
      frame_ = Eigen::VectorXd::Map(normal_.data(), b_.columns()).cwiseSqrt().asDiagonal();
    } else {
      frame_ = product(f_, frame_);
    }
    const Matrix iterated = s_;
    f_ = one_;
    last_refresh_ = iteration_;
    wide.set_zero();
    add_combinations({&r, 1}, entries(dense::inverse_of_upper(frame_)), {&wide, 1});
    copy(wide, u_);
    factorise();
    // In exact arithmetic S stays as it is, and |b - A x| falls in every iteration.
    if (iteration_ > 0 && (!has_gained || (s_ - iterated).norm() > iterated.norm())) {
      is_sound_ = false;
    }
    return false;
  }

  LinearOperator& a_;
  const FermionBlock& b_;
  const FermionBlock& x_;
  const Goal& goal_;
  PerColumn reference_;
  Matrix one_;
  FermionBlock u_ = borrow();
  FermionBlock d_ = borrow();
  FermionBlock z_ = borrow();  ///< A D, and then N D
  /// Some combinations of the columns converge long before others. So single precision holds only
  /// what has happened since the last refresh, relative to the F of that time, the frame:
  /// R = U f frame, and the solution is x + progress frame.
  FermionBlock progress_ = borrow();
  Matrix frame_;
  Matrix f_;
  Matrix s_;
  DeviceBuffer partial_sums_;
  PerColumn system_{};  ///< |b - A x|² at the last refresh
  PerColumn normal_{};  ///< |r|², likewise
  int iteration_ = 0;
  int last_refresh_ = 0;
  bool is_sound_ = true;
};

}  // namespace

Iterations BlockConjugateGradient::solve(const FermionBlock& b, const FermionBlock& x,
                                         const Goal& goal) {
  Iterations spent{};
  {
    BlockIteration iteration(a_, b, x, goal);
    const bool is_met = iteration.run();
    std::fill_n(spent.begin(), b.columns(), iteration.iterations());
    if (is_met) return spent;
  }
  if (spent.front() == goal.max_iterations) {
    if (goal.may_end_at_limit) return spent;
    throw SolveError(
        fmt::format("the solver reached max_iterations after {} iterations", spent.front()));
  }
  if (a_.space().ranks().is_leader()) {
    log::note(fmt::format(
        "block CG makes no more progress after {} iterations, so plain CG goes on", spent.front()));
  }
  a_.workspace()->trim();  // before the next vectors are allocated
  solve_stage(fallback_, b, x, goal, "plain CG", spent);
  return spent;
}

}  // namespace modqcd

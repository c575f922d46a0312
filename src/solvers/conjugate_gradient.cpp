#include "solvers/conjugate_gradient.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "kernels/dirac/exit_walls.hpp"
#include "solvers/parts.hpp"

namespace modqcd {
namespace {

using Method = ConjugateGradient::Method;

constexpr double square(double x) {
  return x * x;
}

/// A reliable update is due after so many iterations in any case.
constexpr int longest_search(const Method& method) {
  return method.preconditioner != nullptr ? 200 : 500;
}

/// How far |r|² may fall before a reliable update. Fast convergence means a small condition number,
/// which forgives more rounding; and an update now and then shows a stall.
constexpr double allowed_fall(int iterations_since_refresh) {
  return square(iterations_since_refresh >= 100 ? 0.1 : 0.01);
}

/// Rounding errors dominate if the true |r| is this much above the iterated one.
constexpr double worst_drift = square(3);

/// A *setback* is a reliable update that finds a stall or such a drift. After this many, the solver
/// falls back on a safer method.
constexpr int most_setbacks = 2;

/// A search of fewer iterations loses little by a restart. On tiny lattices CG ends so abruptly
/// that rounding always shows.
constexpr int cheap_restart = 10;

/// A column that is all zeros has the scale 0.
double over(double x, double scale) {
  return scale > 0 ? x / scale : 0;
}

/// Which system is solved, and so whose residual the goal bounds: A x = b, or A†A x = b.
enum class Equations { plain, normal };

/// The wall weights L and R with which CG iterates on R A† L A.
struct Weights {
  double left = 1;
  double right = 1;

  /// If the caller gives A†A x = b, L must be 1. Only R is then free, and a milder R is best.
  static Weights of(double wall_weight, Equations equations) {
    if (equations == Equations::normal) return {1, 1 / std::sqrt(wall_weight)};
    return {wall_weight, 1 / wall_weight};
  }
};

/// The vectors of the iterations: the residual r = A†(b - A x), its preconditioned form z, and the
/// search direction p. They are scaled so that r starts at norm 1, which keeps any source and
/// tolerance within the range of single precision. Norms are squared, and go in and out without
/// that scale.
///
/// With weights, r = R A† L (b - A x), and |r|² and |A p|² stand for r† R⁻¹ r and p† A† L A p.
class Search {
 public:
  Search(LinearOperator& a, const FermionBlock& x, const Method& method, const Weights& weights)
      : a_(a),
        preconditioner_(method.preconditioner),
        weights_(preconditioner_ == nullptr ? weights : Weights{}),
        x_(x),
        r_(borrow(method.precision)),
        image_(borrow(method.precision)) {
    const int kept =
        ConjugateGradient::kept_directions(method.precision, method.was_preconditioned);
    for (int i = 0; i < kept; ++i) directions_.push_back(borrow(method.precision));
    directions_.front().set_zero();
  }

  [[nodiscard]] const Weights& weights() const { return weights_; }

  /// Takes a part of r from double precision. No steps may be pending.
  void set_residual(const Part& of, const FermionBlock& r, const PerColumn& norms) {
    PerColumn factor{};
    for (int i = 0; i < of.count; ++i) {
      scale_[of.first + i] = std::sqrt(norms[i]);
      factor[i] = over(1, std::sqrt(norms[i]));
    }
    add(factor, r, of(r_), 0);
  }

  /// Makes z and returns r† z, unless z is r itself.
  std::optional<PerColumn> precondition() {
    if (preconditioner_ == nullptr) return std::nullopt;
    preconditioner_->apply(r_, z_);
    return unscaled(real_products(r_, z_));
  }

  /// p = z + β p, x += α p, which may be left pending, and r -= α A†A p. `alpha_for` makes α from
  /// |A p|². Returns |r|².
  PerColumn step(PerColumn beta, const std::function<PerColumn(const PerColumn&)>& alpha_for) {
    for (int i = 0; i < max_batch; ++i) beta[i] = over(beta[i] * direction_scale_[i], scale_[i]);
    direction_scale_ = scale_;
    PerColumn image_norms{};
    PerColumn alpha{};
    PerColumn norms{};
    const auto descent = [&] {
      alpha = alpha_for(unscaled(image_norms));
      Update update{.add_to = &r_, .squared_norms = &norms, .wall_weight = weights_.right};
      for (int i = 0; i < max_batch; ++i) update.factor[i] = -alpha[i];
      return update;
    };
    a_.take_step({.direction = {z_, beta, directions_.front(), directions_.back()},
                  .image = image_,
                  .image_update = {.squared_norms = &image_norms, .wall_weight = weights_.left},
                  .out = r_,
                  .out_update = descent});
    std::rotate(directions_.begin(), directions_.end() - 1, directions_.end());
    pending_.push_back({alpha, directions_.front()});
    if (pending_.size() == directions_.size()) update_solution();
    return unscaled(norms);
  }

  void update_solution() {
    if (!pending_.empty()) combine(scale_, pending_, 1, x_);
    pending_.clear();
  }

 private:
  [[nodiscard]] FermionBlock borrow(SolverPrecision precision) const {
    return a_.workspace()->scratch(x_.space(), x_.columns(), precision);
  }

  [[nodiscard]] PerColumn unscaled(PerColumn norms) const {
    for (int i = 0; i < max_batch; ++i) norms[i] *= square(scale_[i]);
    return norms;
  }

  LinearOperator& a_;
  Preconditioner* preconditioner_;
  Weights weights_;
  FermionBlock x_;
  FermionBlock r_;
  FermionBlock z_ = preconditioner_ != nullptr ? borrow(r_.precision()) : r_;
  FermionBlock image_;                    ///< A p
  std::vector<FermionBlock> directions_;  ///< the latest first
  std::vector<Term> pending_;
  PerColumn scale_{};
  PerColumn direction_scale_{};  ///< it lags behind after set_residual
};

struct Column {
  int number;
  double target;             ///< for |b - A x|²
  double residual = 0;       ///< the iterated |r|²
  double peak_residual = 0;  ///< its largest value since the last refresh
  double alignment = 0;      ///< r† z in the last step, or 0 to forget its direction
  double system_residual = std::numeric_limits<double>::infinity();  ///< at the last refresh
  double minimised_residual = system_residual;                       ///< likewise
  double system_per_normal = 0;                                      ///< likewise

  /// Estimates |b - A x|² from |r|², since their ratio changes slowly.
  [[nodiscard]] bool seems_converged() const { return system_per_normal * residual <= target; }
};

/// Columns that have converged leave `active_`, and stand still with α = β = 0.
class Iteration {
 public:
  Iteration(LinearOperator& a, const FermionBlock& b, const FermionBlock& x, const Goal& goal,
            Method& method, Equations equations)
      : a_(a),
        equations_(equations),
        b_(b),
        x_(x),
        goal_(goal),
        reference_(goal.reference ? *goal.reference : squared_norms(b)),
        method_(method),
        search_(std::in_place, a, x, method, Weights::of(goal.wall_weight, equations)) {
    for (int i = 0; i < b.columns(); ++i) {
      active_.push_back({i, square(goal.tolerance) * reference_[i]});
    }
  }

  Iterations run() {
    refresh();
    while (!active_.empty()) {
      if (iteration_ == goal_.max_iterations) {
        if (goal_.may_end_at_limit) break;
        fail("reached max_iterations");
      }
      if (goal_.before_iteration) goal_.before_iteration(iteration_);
      step();
    }
    return iterations_taken_;
  }

 private:
  void step() {
    ++iteration_;
    PerColumn beta{};
    const std::optional<PerColumn> alignments = search_->precondition();
    for (Column& column : active_) {
      const double alignment = alignments ? (*alignments)[column.number] : column.residual;
      beta[column.number] = over(alignment, std::exchange(column.alignment, alignment));
    }

    PerColumn alpha{};
    const PerColumn residual = search_->step(beta, [&](const PerColumn& curvature) {
      for (const Column& column : active_) {
        alpha[column.number] = column.alignment / curvature[column.number];
      }
      return alpha;
    });
    for (Column& column : active_) {
      const int i = column.number;
      if (!std::isfinite(residual[i]) || !std::isfinite(alpha[i])) fail("met NaN");
      column.residual = residual[i];
      column.peak_residual = std::max(column.peak_residual, residual[i]);
    }
    if (refresh_is_due()) refresh();
  }

  [[nodiscard]] bool refresh_is_due() const {
    const auto has_fallen_far =
        [fall = allowed_fall(iteration_ - last_refresh_)](const Column& column) {
          return column.residual < fall * column.peak_residual;
        };
    return iteration_ == goal_.max_iterations ||
           iteration_ - last_refresh_ >= longest_search(method_) ||
           std::any_of(active_.begin(), active_.end(), has_fallen_far) ||
           std::all_of(active_.begin(), active_.end(), std::mem_fn(&Column::seems_converged));
  }

  struct TrueResiduals {
    PerColumn system{};     ///< |b - A x|²
    PerColumn minimised{};  ///< the same in the norm of the weights
    PerColumn normal{};     ///< |r|², or 0 in a part that has converged
  };

  /// Gives the search the true r. It goes a part at a time, since double precision takes much room.
  TrueResiduals replace_residual() {
    TrueResiduals found;
    for_each_part(x_, [&](const Part& of) {
      PerColumn norms{};
      const bool is_plain = equations_ == Equations::plain;
      const FermionBlock r = is_plain ? a_.residual(of(b_), of(x_), &norms)
                                      : NormalOperator(a_).residual(of(b_), of(x_), &norms);
      of.put(norms, found.system);
      const auto [left, right] = search_->weights();
      weigh(is_plain ? left : right, r, norms);
      of.put(norms, found.minimised);
      const bool goes_on = std::ranges::any_of(active_, [&](const Column& column) {
        return of.has(column.number) && found.system[column.number] > column.target;
      });
      if (!goes_on) norms = {};
      if (goes_on && is_plain)
        a_.apply_adjoint(r, r, {.squared_norms = &norms, .wall_weight = right});
      of.put(norms, found.normal);
      search_->set_residual(of, r, norms);
    });
    return found;
  }

  /// A reliable update: ends an iteration with the true residual in place of the iterated one.
  void refresh() {
    search_->update_solution();
    const TrueResiduals found = replace_residual();
    for (const Column& column : active_) {
      if (!std::isfinite(found.system[column.number] + found.normal[column.number]))
        fail("met NaN");
      iterations_taken_[column.number] = iteration_;
    }
    std::erase_if(active_, [&](const Column& c) { return found.system[c.number] <= c.target; });

    const int iterations_since = iteration_ - std::exchange(last_refresh_, iteration_);
    bool is_set_back = false;
    bool has_halved = true;
    for (Column& column : active_) {
      const double system = found.system[column.number];
      const double minimised = found.minimised[column.number];
      const double normal = found.normal[column.number];
      // In exact arithmetic |b - A x| falls in every iteration, and quickly with a preconditioner.
      // The residual of the normal equations may rise on its way.
      const bool must_fall = equations_ == Equations::plain || column.seems_converged();
      const bool must_halve =
          method_.preconditioner != nullptr && iterations_since >= longest_search(method_);
      const bool has_stalled =
          must_fall && minimised >= (must_halve ? square(0.5) : 1) * column.minimised_residual;
      if (iteration_ > 0 && (has_stalled || normal >= worst_drift * column.residual)) {
        column.alignment = 0;
        is_set_back = true;
        has_halved = has_halved && minimised < square(0.5) * column.minimised_residual;
      }
      column.residual = column.peak_residual = normal;
      column.system_residual = system;
      column.minimised_residual = minimised;
      column.system_per_normal = system / normal;
    }

    const bool is_harmless = has_halved && iterations_since < cheap_restart;
    if (is_set_back && !is_harmless && ++setbacks_ >= most_setbacks) {
      if (method_.precision != SolverPrecision::full || method_.preconditioner != nullptr) {
        fall_back();
      } else if (!has_halved) {
        fail("stagnated");
      }
    }
  }

  /// Takes a safer method. This loses the search direction.
  void fall_back() {
    std::string note;
    if (method_.preconditioner != nullptr && method_.precision != SolverPrecision::half) {
      method_.preconditioner = nullptr;
      note = "the multigrid stalls, so plain CG goes on";
    } else {
      const SolverPrecision lower = method_.precision;
      method_.precision =
          lower == SolverPrecision::half ? SolverPrecision::single : SolverPrecision::full;
      note = fmt::format("the solver stalls in {} precision, and goes on in {}", name_of(lower),
                         name_of(method_.precision));
    }
    if (equations_ == Equations::plain && a_.space().ranks().is_leader()) log::note(note);
    search_.reset();
    a_.workspace()->trim();  // before the next vectors are allocated
    search_.emplace(a_, x_, method_, Weights::of(goal_.wall_weight, equations_));
    // The norms change if a wall weight has taken the preconditioner's place.
    const TrueResiduals found = replace_residual();
    for (Column& column : active_) {
      column.alignment = 0;
      column.residual = column.peak_residual = found.normal[column.number];
      column.minimised_residual = found.minimised[column.number];
    }
    setbacks_ = 0;
  }

  [[noreturn]] void fail(std::string_view what) const {
    double worst = 0;
    for (const Column& column : active_) {
      worst = std::max(worst, std::sqrt(column.system_residual / reference_[column.number]));
    }
    const std::string progress =
        std::isfinite(worst) ? fmt::format(", at a residual of {:.2e}", worst) : "";
    throw SolveError(
        fmt::format("the solver {} after {} iterations{}", what, iteration_, progress));
  }

  LinearOperator& a_;
  Equations equations_;
  const FermionBlock& b_;
  const FermionBlock& x_;
  const Goal& goal_;
  PerColumn reference_;
  Method& method_;
  std::optional<Search> search_;
  std::vector<Column> active_;
  Iterations iterations_taken_{};
  int iteration_ = 0;
  int last_refresh_ = 0;
  int setbacks_ = 0;
};

}  // namespace

Iterations ConjugateGradient::solve(const FermionBlock& b, const FermionBlock& x,
                                    const Goal& goal) {
  return Iteration(a_, b, x, goal, method_, Equations::plain).run();
}

Iterations solve_normal_equations(LinearOperator& a, const FermionBlock& b, const FermionBlock& x,
                                  const Goal& goal, SolverPrecision precision) {
  Method method{precision, nullptr};
  return Iteration(a, b, x, goal, method, Equations::normal).run();
}

int ConjugateGradient::kept_directions(SolverPrecision precision, bool is_preconditioned) {
  if (is_preconditioned) return precision == SolverPrecision::half ? 3 : 1;
  return precision == SolverPrecision::half     ? max_terms
         : precision == SolverPrecision::single ? 4
                                                : 1;
}

}  // namespace modqcd

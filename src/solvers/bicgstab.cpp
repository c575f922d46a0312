#include "solvers/bicgstab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/complex_algebra.hpp"

namespace modqcd {
namespace {

constexpr double square(double x) {
  return x * x;
}

/// How far |r|² may fall below its peak before a reliable update.
constexpr double allowed_fall(SolverPrecision precision) {
  return square(precision == SolverPrecision::half ? 0.1 : 0.003);
}

/// The most iterations between two reliable updates, so that a stall is noticed.
constexpr int longest_stretch = 100;

/// The solve has stalled if the true |r| has not halved for this many iterations, and also for as
/// many as it took to reach the last halving. A light quark's residual has long plateaus.
constexpr int patience = 400;

/// It has diverged if |r|² is this much above its least value.
constexpr double worst_growth = square(1e5);

/// Rounding errors dominate if the true |r| is this much above the iterated one.
constexpr double worst_drift = square(3);

/// How often that may happen while the true |r| does not halve.
constexpr int most_setbacks = 3;

/// x / y, or 0 if y is zero. That happens if the solution is exact or the recurrence breaks down,
/// and the step is then left out.
std::complex<double> over(std::complex<double> x, std::complex<double> y) {
  return y == 0.0 ? 0 : x / y;
}

ComplexPerColumn negated(ComplexPerColumn factors) {
  for (std::complex<double>& factor : factors) factor = -factor;
  return factors;
}

/// The recurrence in the lower precision. Its vectors are scaled so that r has the norm 1 after
/// each reliable update, which keeps any source and tolerance within the range of single precision.
class Recurrence {
 public:
  Recurrence(LinearOperator& a, int columns, SolverPrecision precision)
      : a_(a),
        r_(a.workspace()->zeros(a.space(), columns, precision)),
        correction_(a.workspace()->zeros(a.space(), columns,
                                         std::max(precision, SolverPrecision::single))) {
    for (const FermionBlock& block : {shadow_, p_, v_}) block.set_zero();
  }

  /// Takes r from double precision. The search direction stays: β follows the new scale.
  void set_residual(const FermionBlock& r, const PerColumn& squared_norms) {
    PerColumn factor{};
    for (int i = 0; i < r.columns(); ++i) {
      scale_[i] = std::sqrt(squared_norms[i]);
      factor[i] = scale_[i] > 0 ? 1 / scale_[i] : 0;
    }
    add(factor, r, r_, 0);
    rho_ = overlaps(shadow_, r_).products;
  }

  /// Forgets the past of one column, whose r becomes its shadow vector.
  void restart(int column) {
    copy(r_.column(column), shadow_.column(column));
    rho_[column] = overlaps(shadow_.column(column), r_.column(column)).products.front();
    beta_per_rho_[column] = 0;
  }

  /// Makes a column stand still from now on.
  void freeze(int column) { is_frozen_[column] = true; }

  [[nodiscard]] bool has_broken_down(int column) const {
    return rho_[column] == 0.0 || beta_per_rho_[column] == 0.0;
  }

  /// Applies A twice, and returns |r|² without the scale.
  PerColumn step() {
    const auto beta = each([&](int i) { return beta_per_rho_[i] * rho_[i]; });
    add_terms(r_, {{beta, p_}, {each([&](int i) { return -beta[i] * omega_[i]; }), v_}}, p_);

    a_.apply(p_, v_);
    const ComplexPerColumn shadow_v = overlaps(shadow_, v_).products;
    const auto alpha = each([&](int i) { return over(rho_[i], shadow_v[i]); });
    add_terms(r_, {{negated(alpha), v_}}, r_);

    a_.apply(r_, t_);
    const Overlaps r_t = overlaps(r_, t_);
    omega_ = each([&](int i) { return over(conj(r_t.products[i]), r_t.squared_norms[i]); });
    add_terms(correction_, {{alpha, p_}, {omega_, r_}}, correction_);
    add_terms(r_, {{negated(omega_), t_}}, r_);

    beta_per_rho_ = each([&](int i) { return over(alpha[i], omega_[i] * rho_[i]); });
    Overlaps shadow_r = overlaps(shadow_, r_);
    rho_ = shadow_r.products;
    for (int i = 0; i < max_batch; ++i) shadow_r.squared_norms[i] *= square(scale_[i]);
    return shadow_r.squared_norms;
  }

  /// Adds to x the corrections that have built up since the last call.
  void update(const FermionBlock& x) {
    const Term steps{for_all_columns(1), correction_};
    combine(scale_, {&steps, 1}, 1, x);
    correction_.set_zero();
  }

 private:
  /// value(column), or zero for those that stand still.
  template <class Value>
  [[nodiscard]] ComplexPerColumn each(const Value& value) const {
    ComplexPerColumn values{};
    for (int i = 0; i < r_.columns(); ++i) values[i] = is_frozen_[i] ? 0 : value(i);
    return values;
  }

  LinearOperator& a_;
  FermionBlock r_;
  FermionBlock shadow_ = a_.workspace()->scratch_like(r_);
  FermionBlock p_ = a_.workspace()->scratch_like(r_);
  FermionBlock v_ = a_.workspace()->scratch_like(r_);  ///< A p
  FermionBlock t_ = a_.workspace()->scratch_like(r_);  ///< A r, halfway through a step
  FermionBlock correction_;                            ///< to x
  PerColumn scale_{};
  ComplexPerColumn rho_{};  ///< shadow† r
  ComplexPerColumn omega_{};
  ComplexPerColumn beta_per_rho_{};  ///< α / (ω ρ) of the last step
  std::array<bool, max_batch> is_frozen_{};
};

/// The progress of one column. All its residuals are squared norms.
struct Column {
  int number;
  double target;
  double first = 0;  ///< before any iteration
  double iterated = 0;
  double peak = 0;    ///< the largest `iterated` since the last reliable update
  double actual = 0;  ///< |b - A x|² at that update
  double milestone = std::numeric_limits<double>::infinity();  ///< `actual` at its last halving
  int milestone_iteration = 0;
  int setbacks = 0;  ///< since then

  [[nodiscard]] bool seems_converged() const { return iterated <= target; }
  /// Whether the residual is halfway from `first` to `target`, on a logarithmic scale.
  [[nodiscard]] bool is_halfway() const { return actual / first <= target / actual; }
  /// Written so that NaN counts as divergence.
  [[nodiscard]] bool has_diverged() const { return !(iterated <= worst_growth * milestone); }

  /// Takes the true residual, and says whether the iterated one had drifted from it.
  bool take(double residual, int iteration) {
    const bool has_drifted = residual >= worst_drift * iterated;
    iterated = peak = actual = residual;
    if (iteration == 0) first = residual;
    setbacks += has_drifted ? 1 : 0;
    if (residual < square(0.5) * milestone) {
      milestone = residual;
      milestone_iteration = iteration;
      setbacks = 0;
    }
    return has_drifted;
  }

  [[nodiscard]] bool has_stalled(int iteration) const {
    return has_diverged() || setbacks >= most_setbacks ||
           iteration - milestone_iteration >= std::max(patience, milestone_iteration);
  }
};

class Iteration {
 public:
  Iteration(LinearOperator& a, const FermionBlock& b, const FermionBlock& x, const Goal& goal,
            SolverPrecision precision)
      : a_(a),
        b_(b),
        x_(x),
        goal_(goal),
        reference_(goal.reference ? *goal.reference : squared_norms(b)),
        fall_(allowed_fall(precision)),
        recurrence_(a, b.columns(), precision) {
    for (int i = 0; i < b.columns(); ++i) {
      active_.push_back({i, square(goal.tolerance) * reference_[i]});
    }
  }

  /// False if it stalls. `taken` gets the iterations either way.
  bool run(Iterations& taken) {
    for (refresh(taken); !active_.empty(); refresh(taken)) {
      if (iteration_ == goal_.max_iterations) {
        if (!goal_.may_end_at_limit) fail_at_limit();
        break;
      }
      const bool is_too_slow =
          iteration_ == half_time() && any_column(std::not_fn(&Column::is_halfway));
      if (is_too_slow ||
          any_column([&](const Column& column) { return column.has_stalled(iteration_); })) {
        discard_ruined_columns();
        return false;
      }
      iterate_until_refresh();
      recurrence_.update(x_);
    }
    return true;
  }

 private:
  /// The iteration at which a solve that must converge has to be halfway. If it is not, CG gets the
  /// remaining iterations.
  [[nodiscard]] int half_time() const {
    return goal_.max_iterations - (goal_.may_end_at_limit ? 0 : goal_.max_iterations / 2);
  }

  template <class Holds>
  [[nodiscard]] bool any_column(const Holds& holds) const {
    return std::any_of(active_.begin(), active_.end(), holds);
  }

  void iterate_until_refresh() {
    const auto needs_refresh = [&](const Column& column) {
      return column.iterated < fall_ * column.peak || column.has_diverged() ||
             recurrence_.has_broken_down(column.number);
    };
    const int limit = iteration_ < half_time() ? half_time() : goal_.max_iterations;
    const int end = iteration_ + std::min(longest_stretch, limit - iteration_);
    do {
      if (goal_.before_iteration) goal_.before_iteration(iteration_);
      ++iteration_;
      const PerColumn residuals = recurrence_.step();
      for (Column& column : active_) {
        column.iterated = residuals[column.number];
        column.peak = std::max(column.peak, column.iterated);
      }
    } while (iteration_ < end && !any_column(needs_refresh) &&
             any_column(std::not_fn(&Column::seems_converged)));
  }

  /// A reliable update: the true residual takes the place of the iterated one.
  void refresh(Iterations& taken) {
    PerColumn residuals{};
    const FermionBlock r = a_.residual(b_, x_, &residuals);
    recurrence_.set_residual(r, residuals);
    for (Column& column : active_) {
      const int i = column.number;
      if (iteration_ == 0 && !std::isfinite(residuals[i])) {
        throw SolveError("the solver met NaN after 0 iterations");
      }
      taken[i] = iteration_;
      const bool has_drifted = column.take(residuals[i], iteration_);
      if (column.seems_converged()) {
        recurrence_.freeze(i);
      } else if (has_drifted || recurrence_.has_broken_down(i)) {
        recurrence_.restart(i);
      }
    }
    std::erase_if(active_, std::mem_fn(&Column::seems_converged));
  }

  /// Zero is a better start for the next method than an x whose residual is larger than b.
  void discard_ruined_columns() const {
    const PerColumn sources = squared_norms(b_);
    for (const Column& column : active_) {
      if (!(column.actual < sources[column.number])) x_.column(column.number).set_zero();
    }
  }

  [[noreturn]] void fail_at_limit() const {
    double worst = 0;
    for (const Column& column : active_) {
      worst = std::max(worst, std::sqrt(column.actual / reference_[column.number]));
    }
    throw SolveError(fmt::format(
        "the solver reached max_iterations after {} iterations, at a residual of {:.2e}",
        iteration_, worst));
  }

  LinearOperator& a_;
  const FermionBlock& b_;
  const FermionBlock& x_;
  const Goal& goal_;
  PerColumn reference_;
  double fall_;
  Recurrence recurrence_;
  std::vector<Column> active_;
  int iteration_ = 0;
};

}  // namespace

Iterations BiCGStab::solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) {
  Iterations taken{};
  if (!has_stalled_) {
    if (Iteration(a_, b, x, goal, precision_).run(taken)) return taken;
    has_stalled_ = true;
    if (a_.space().ranks().is_leader()) log::note("BiCGStab stalls, so CG goes on");
    a_.workspace()->trim();  // before the next vectors are allocated
  }
  solve_stage(cg_, b, x, goal, "CG in place of BiCGStab", taken);
  return taken;
}

}  // namespace modqcd

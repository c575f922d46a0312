#include "solvers/conjugate_gradient.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "base/errors.hpp"

namespace modqcd {
namespace {

constexpr double square(double x) {
  return x * x;
}

/// How far |r|² may fall before a reliable update. Fast convergence means a small condition number,
/// which forgives more rounding; and an update now and then shows a stall.
constexpr double allowed_fall(int iterations_since_refresh) {
  if (iterations_since_refresh >= 500) return std::numeric_limits<double>::infinity();
  return square(iterations_since_refresh >= 100 ? 0.1 : 0.01);
}

/// Rounding has won if the true |r| is this much above the iterated one.
constexpr double worst_drift = square(3);

/// Setbacks in one precision before it is given up.
constexpr int most_setbacks = 2;

/// A search of fewer iterations loses little by a restart. On tiny lattices CG ends so abruptly
/// that rounding always shows.
constexpr int cheap_restart = 10;

struct Column {
  int number;
  double target;             ///< for |b - M y|²
  double residual = 0;       ///< the iterated |r|²
  double peak_residual = 0;  ///< its largest value since the last refresh
  double system_residual = std::numeric_limits<double>::infinity();  ///< at the last refresh
  double system_per_normal = 0;                                      ///< likewise

  /// The ratio of the two residuals changes slowly.
  [[nodiscard]] bool seems_converged() const { return system_per_normal * residual <= target; }
};

/// Columns that have converged leave `active_`, and stand still with α = β = 0.
class Iteration {
 public:
  Iteration(NormalEquations& system, const CgGoal& goal) : system_(system), goal_(goal) {
    for (int i = 0; i < goal.columns; ++i) {
      active_.push_back({i, square(goal.tolerance) * goal.reference[i]});
    }
  }

  std::array<int, max_batch> run() {
    refresh({}, {});
    while (!active_.empty()) {
      if (iteration_ == goal_.max_iterations) fail("reached max_iterations");
      goal_.before_iteration(iteration_);
      step();
    }
    return iterations_taken_;
  }

 private:
  void step() {
    ++iteration_;
    PerColumn alpha{};
    const PerColumn curvature = system_.apply_to_direction();
    for (const Column& column : active_) {
      alpha[column.number] = column.residual / curvature[column.number];
    }

    PerColumn previous{};
    PerColumn beta{};
    const PerColumn residual = system_.update_residual(alpha);
    for (Column& column : active_) {
      const int i = column.number;
      if (!std::isfinite(residual[i]) || !std::isfinite(alpha[i])) fail("met NaN");
      previous[i] = column.residual;
      beta[i] = residual[i] / previous[i];
      column.residual = residual[i];
      column.peak_residual = std::max(column.peak_residual, residual[i]);
    }

    if (refresh_is_due()) {
      refresh(alpha, previous);
    } else {
      system_.update_direction(alpha, beta);
    }
  }

  [[nodiscard]] bool refresh_is_due() const {
    const auto has_fallen_far =
        [fall = allowed_fall(iteration_ - last_refresh_)](const Column& column) {
          return column.residual < fall * column.peak_residual;
        };
    return iteration_ == goal_.max_iterations ||
           std::any_of(active_.begin(), active_.end(), has_fallen_far) ||
           std::all_of(active_.begin(), active_.end(), std::mem_fn(&Column::seems_converged));
  }

  /// Ends an iteration with the true residual in place of the iterated one. `previous` is |r|²
  /// before that iteration.
  void refresh(const PerColumn& alpha, const PerColumn& previous) {
    const auto fresh = system_.refresh(alpha);
    const int iterations_since = iteration_ - std::exchange(last_refresh_, iteration_);

    PerColumn beta{};
    bool is_set_back = false;
    bool has_halved = true;
    for (Column& column : active_) {
      const int i = column.number;
      if (!std::isfinite(fresh.system[i] + fresh.normal[i])) fail("met NaN");
      // In exact arithmetic |b - M y| falls in every iteration.
      const bool is_sound = iteration_ > 0 && fresh.system[i] < column.system_residual &&
                            fresh.normal[i] < worst_drift * column.residual;
      if (is_sound) beta[i] = fresh.normal[i] / previous[i];
      if (!is_sound && iteration_ > 0 && fresh.system[i] > column.target) {
        is_set_back = true;
        has_halved = has_halved && fresh.system[i] < square(0.5) * column.system_residual;
      }
      column.residual = column.peak_residual = fresh.normal[i];
      column.system_residual = fresh.system[i];
      column.system_per_normal = fresh.system[i] / fresh.normal[i];
      iterations_taken_[i] = iteration_;
    }
    std::erase_if(active_, [](const Column& c) { return c.system_residual <= c.target; });
    if (active_.empty()) return;

    const bool is_harmless = has_halved && iterations_since < cheap_restart;
    if (is_set_back && !is_harmless && ++setbacks_ >= most_setbacks) {
      if (system_.raise_precision()) {
        setbacks_ = 0;
        beta = {};
      } else if (!has_halved) {
        fail("stagnated");
      }
    }
    system_.update_direction({}, beta);
  }

  [[noreturn]] void fail(std::string_view what) const {
    double worst = 0;
    for (const Column& column : active_) {
      worst = std::max(worst, std::sqrt(column.system_residual / goal_.reference[column.number]));
    }
    const std::string progress =
        std::isfinite(worst) ? fmt::format(", at a residual of {:.2e}", worst) : "";
    throw SolveError(
        fmt::format("the solver {} after {} iterations{}", what, iteration_, progress));
  }

  NormalEquations& system_;
  const CgGoal& goal_;
  std::vector<Column> active_;
  std::array<int, max_batch> iterations_taken_{};
  int iteration_ = 0;
  int last_refresh_ = 0;
  int setbacks_ = 0;
};

}  // namespace

std::array<int, max_batch> conjugate_gradient(NormalEquations& system, const CgGoal& goal) {
  return Iteration(system, goal).run();
}

}  // namespace modqcd

#include "hmc/sea/normal_solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "solvers/conjugate_gradient.hpp"

namespace modqcd::hmc {
namespace {

/// The iterations from one reliable update to the next make a stage. In each, the residual is
/// scaled to start at norm 1, which keeps it within the range of single precision. Norms are
/// squared.
class Stages {
 public:
  struct Outcome {
    int iterations = 0;
    double residual = 1;  ///< the iterated one
  };

  Stages(LinearOperator& a, const FermionBlock& x, SolverPrecision precision) : a_(a), x_(x) {
    blocks_.reserve(ConjugateGradient::blocks_needed(precision));
    for (int i = 0; i < ConjugateGradient::blocks_needed(precision); ++i) {
      blocks_.push_back(a.workspace()->scratch(x.space(), 1, precision));
    }
    blocks_.front().set_zero();
  }

  [[nodiscard]] SolverPrecision precision() const { return blocks_.front().precision(); }
  void forget_direction() { direction_weight_ = 0; }

  /// Improves x, from its true residual, until that seems to be at `target` or an update is due.
  Outcome run(const FermionBlock& residual, double norm, double target, int most_iterations) {
    const std::span directions = std::span(blocks_).first(blocks_.size() - 2);  // the latest first
    const FermionBlock& r = blocks_[directions.size()];
    const FermionBlock& image = blocks_.back();
    const double scale = std::sqrt(norm);
    add(for_all_columns(1 / scale), residual, r, 0);

    Outcome stage;
    double beta = direction_weight_ * scale;
    double peak = 1;
    std::vector<Term> steps;
    for (bool is_done = false; !is_done;) {
      PerColumn curvature{};
      a_.apply_to_new({r, for_all_columns(beta), directions.front(), directions.back()}, image,
                      {.squared_norms = &curvature});
      std::rotate(directions.begin(), directions.end() - 1, directions.end());
      const double alpha = stage.residual / curvature[0];
      PerColumn next{};
      a_.apply_adjoint(image, r, {for_all_columns(-alpha), &r, &next});
      beta = next[0] / stage.residual;
      direction_weight_ = 1 / (stage.residual * scale);
      stage = {stage.iterations + 1, next[0]};
      peak = std::max(peak, stage.residual);
      is_done = !(stage.residual > std::max(target / norm, peak * allowed_fall(stage))) ||
                stage.iterations == most_iterations;

      // Several steps share one pass over x.
      steps.push_back({for_all_columns(alpha), directions.front()});
      if (is_done || steps.size() == directions.size()) {
        combine(for_all_columns(scale), steps, 1, x_);
        steps.clear();
      }
    }
    stage.residual *= norm;
    return stage;
  }

 private:
  /// Slow convergence means a large condition number, which forgives less rounding.
  [[nodiscard]] double allowed_fall(const Outcome& stage) const {
    if (stage.iterations >= 500) return 1;
    if (stage.iterations >= 100) return 1e-2;
    return precision() == SolverPrecision::half ? 1e-4 : 1e-8;
  }

  LinearOperator& a_;
  const FermionBlock& x_;
  std::vector<FermionBlock>
      blocks_;                   ///< the search directions, the residual, and A times the first
  double direction_weight_ = 0;  ///< the next stage's first β, over that stage's scale
};

}  // namespace

NormalSource NormalSource::adjoint_times(LinearOperator& a, const FermionBlock& v) {
  const FermionBlock b = a.workspace()->scratch_like(v);
  PerColumn norms{};
  a.apply_adjoint(v, b, {.squared_norms = &norms});
  return {b, norms[0]};
}

void solve_normal(LinearOperator& a, const NormalSource& source, const FermionBlock& x, Start start,
                  const SolverSettings& settings, std::int64_t& iterations) {
  constexpr double worst_drift = 9;  // of the true residual, over the iterated one
  constexpr int cheap_restart = 10;
  constexpr int most_setbacks = 2;
  const double target = settings.tolerance * settings.tolerance * source.squared_norm;
  NormalOperator normal(a);
  PerColumn norms{source.squared_norm};
  if (start == Start::from_zero) x.set_zero();
  FermionBlock r = start == Start::from_zero ? source.b : normal.residual(source.b, x, &norms);

  int taken = 0;
  const auto fail = [&](const char* what) {
    throw SolveError(fmt::format("the solver {} after {} iterations", what, taken));
  };
  std::optional<Stages> stages(std::in_place, a, x,
                               settings.precision.value_or(SolverPrecision::half));
  for (int setbacks = 0; !std::isfinite(norms[0]) || norms[0] > target;) {
    if (!std::isfinite(norms[0])) fail("met NaN");
    if (taken == settings.max_iterations) fail("reached max_iterations");
    const double before = norms[0];
    const Stages::Outcome stage = stages->run(r, before, target, settings.max_iterations - taken);
    taken += stage.iterations;
    iterations += stage.iterations;
    r = normal.residual(source.b, x, &norms);
    if (norms[0] <= std::max(worst_drift * stage.residual, target)) continue;

    // Rounding has won. On tiny lattices CG ends so abruptly that it always does, and harmlessly.
    stages->forget_direction();
    const bool has_halved = norms[0] < before / 4;
    if ((has_halved && stage.iterations < cheap_restart) || ++setbacks < most_setbacks) continue;
    if (const SolverPrecision lower = stages->precision(); lower != SolverPrecision::full) {
      stages.emplace(
          a, x, lower == SolverPrecision::half ? SolverPrecision::single : SolverPrecision::full);
      setbacks = 0;
    } else if (!has_halved && std::isfinite(norms[0])) {
      fail("stagnated");
    }
  }
}

}  // namespace modqcd::hmc

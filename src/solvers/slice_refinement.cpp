#include "solvers/slice_refinement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/errors.hpp"
#include "fields/five_dim/column_algebra.hpp"

namespace modqcd {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// On a slice with a smaller norm, correlators would be too small for double precision.
constexpr double smallest_size = 1e-140;

/// One round asks for no more than this, which any inverter can reach.
constexpr double deepest_round = 1e-9;

/// A round aims this far below the tolerance, so that the next need not return to its slices.
constexpr double margin = 0.1;

/// Rounds in a row that may fail to halve what is left to correct.
constexpr int most_idle_rounds = 3;

/// |x|_t. A symmetry may empty one slice, which is then measured against its neighbours.
double size_of_slice(const PerTimeSlice& x, std::size_t t, int column) {
  const auto at = [&](std::size_t step) { return std::sqrt(x[(t + step) % x.size()][column]); };
  return std::max({at(0), 0.01 * std::sqrt(at(1) * at(x.size() - 1)), smallest_size});
}

/// What one column needs.
struct Verdict {
  double worst_slice = 0;
  bool is_done = true;
  std::vector<bool> is_corrected;  ///< by slice
  double corrected_norm = 0;       ///< of the residual on those
  double allowed_norm = infinity;  ///< what may be left of it, for every slice to pass
};

Verdict judge(const PerTimeSlice& r, const PerTimeSlice& x, int column, double slice_tolerance,
              double allowed_in_all) {
  Verdict verdict;
  std::vector<double> figures;
  double whole = 0;
  for (std::size_t t = 0; t < r.size(); ++t) {
    const double size = size_of_slice(x, t, column);
    figures.push_back(std::sqrt(r[t][column]) / size);
    verdict.allowed_norm = std::min(verdict.allowed_norm, margin * slice_tolerance * size);
    whole += r[t][column];
  }
  verdict.worst_slice = *std::ranges::max_element(figures);
  // A correction can push the total residual back above its tolerance, if it had only just passed.
  // Then all slices are corrected.
  const bool whole_fails = std::sqrt(whole) > allowed_in_all;
  verdict.is_done = verdict.worst_slice <= slice_tolerance && !whole_fails;

  double corrected = 0;
  for (std::size_t t = 0; t < r.size(); ++t) {
    verdict.is_corrected.push_back(!verdict.is_done &&
                                   (whole_fails || figures[t] > margin * slice_tolerance));
    if (verdict.is_corrected.back()) corrected += r[t][column];
  }
  verdict.corrected_norm = std::sqrt(corrected);
  return verdict;
}

/// Notices when rounds have stopped gaining.
class Progress {
 public:
  void check(const Verdict& verdict, int iterations) {
    if (verdict.corrected_norm < least_norm_ / 2) {
      least_norm_ = verdict.corrected_norm;
      idle_rounds_ = 0;
    } else if (++idle_rounds_ > most_idle_rounds) {
      throw SolveError(fmt::format(
          "the solver stagnated after {} iterations: rounding leaves a residual of {:.2e} on its "
          "worst time slice, which is more than slice_tolerance",
          iterations, verdict.worst_slice));
    }
  }

 private:
  double least_norm_ = infinity;
  int idle_rounds_ = 0;
};

}  // namespace

Iterations SliceRefinement::solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) {
  Iterations iterations = inner_.solve(b, x, goal);
  const PerColumn reference = goal.reference ? *goal.reference : squared_norms(b);
  std::array<Progress, max_batch> progress;
  for (bool is_first_round = true;; is_first_round = false) {
    const FermionBlock r = a_.residual(b, x);
    const PerTimeSlice r_norms = squared_norms_by_time(r);
    const PerTimeSlice x_norms = squared_norms_by_time(x);

    // Each column's source is scaled to norm 1, and is zero if the column is done.
    PerTimeSlice factors(r_norms.size());
    PerColumn scales{};
    Goal round{.tolerance = 0.1,
               .reference = for_all_columns(1),
               .max_iterations = goal.max_iterations,
               .before_iteration = goal.before_iteration};
    for (int i = 0; i < b.columns(); ++i) {
      const double allowed = is_first_round ? infinity : goal.tolerance * std::sqrt(reference[i]);
      const Verdict verdict = judge(r_norms, x_norms, i, slice_tolerance_, allowed);
      worst_slices_[i] = verdict.worst_slice;
      if (verdict.is_done) continue;
      progress[i].check(verdict, iterations[i]);
      scales[i] = verdict.corrected_norm;
      for (std::size_t t = 0; t < factors.size(); ++t) {
        if (verdict.is_corrected[t]) factors[t][i] = 1 / scales[i];
      }
      round.tolerance =
          std::clamp(verdict.allowed_norm / scales[i], deepest_round, round.tolerance);
    }
    if (scales == PerColumn{}) return iterations;

    scale_by_time(factors, r);
    const FermionBlock correction = a_.workspace()->zeros(x.space(), x.columns(), x.precision());
    const std::string restart = fmt::format(
        "a refinement of the time slices that miss slice_tolerance = {:.2g}", slice_tolerance_);
    solve_stage(inner_, r, correction, round, restart, iterations);
    add(scales, correction, x);
  }
}

}  // namespace modqcd

#include "solvers/schur_equations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/log.hpp"

namespace modqcd {
namespace {

/// A column that is all zeros has the scale 0.
double over(double x, double scale) {
  return scale > 0 ? x / scale : 0;
}

/// Enough that updating the solution costs no more than about two passes an iteration.
int kept_directions(SolverPrecision precision) {
  return precision == SolverPrecision::half     ? dirac::max_terms
         : precision == SolverPrecision::single ? 4
                                                : 1;
}

}  // namespace

SchurEquations::Inner::Inner(std::shared_ptr<const Checkerboard> board, const GaugeField& links,
                             const QuarkAction& action, SolverPrecision precision, int bundles)
    : schur(std::move(board), links, action, precision, bundles) {
  for (int i = 0; i < kept_directions(precision); ++i)
    directions.push_back(schur.stencil().make_field());
}

SchurEquations::SchurEquations(const GaugeField& links, const QuarkAction& action,
                               SolverPrecision precision, int bundles)
    : links_(links),
      action_(action),
      board_(dirac::make_checkerboard(links.lattice(), action.ls(), bundles, precision)),
      exact_(board_, links, action, SolverPrecision::full, bundles),
      solution_(exact_.stencil().make_field()),
      gamma5_source_(exact_.stencil().make_field()),
      residual_(exact_.stencil().make_field()) {
  set_precision(precision);
}

std::size_t SchurEquations::bytes_needed(const FiveDimShape& shape, SolverPrecision precision) {
  const SiteIndex sites = SiteIndex{2} * shape.sites;
  const auto operator_and_fields = [&](SolverPrecision p, int fields) {
    return dirac::HopLinks::bytes_needed(sites, p) + fields * FiveDimField::bytes_needed(shape, p);
  };
  return sites * (sizeof(Neighbours) + sizeof(Coordinate)) +
         operator_and_fields(SolverPrecision::full, 4) +
         operator_and_fields(precision, 3 + kept_directions(precision));
}

// Two hops pass over two fields, one over three and one over four. The new direction takes four
// passes, and the solution reads it once more.
double SchurEquations::bytes_per_iteration() const {
  const FiveDimShape& shape = solution_.shape();
  const SolverPrecision precision = inner_->r.precision();
  const double total = 16.0 * FiveDimField::bytes_needed(shape, precision) +
                       2.0 * solution_.words().bytes() / kept_directions(precision) +
                       4.0 * inner_->schur.stencil().links().entries(Parity::odd).bytes();
  return total / (shape.bundles * lane_layout(precision).columns);
}

void SchurEquations::set_precision(SolverPrecision precision) {
  if (inner_ && inner_->schur.stencil().precision() == precision) return;
  inner_.reset();  // before the next is allocated
  inner_ = std::make_unique<Inner>(board_, links_, action_, precision, solution_.shape().bundles);
}

void SchurEquations::reset() {
  solution_.set_zero();
  inner_->p().set_zero();
  inner_->steps.clear();
  scale_ = direction_scale_ = {};
}

PerColumn SchurEquations::apply_to_direction() {
  return unscaled(inner_->schur.apply(inner_->p(), inner_->q, inner_->q));
}

PerColumn SchurEquations::update_residual(const PerColumn& alpha) {
  PerColumn factor{};
  for (int i = 0; i < max_batch; ++i) factor[i] = -alpha[i];
  return unscaled(inner_->schur.apply_adjoint(inner_->q, inner_->r, factor, &inner_->r));
}

void SchurEquations::update_direction(const PerColumn& alpha, const PerColumn& beta) {
  take_step(alpha);
  PerColumn rescaled_beta{};
  for (int i = 0; i < max_batch; ++i)
    rescaled_beta[i] = over(beta[i] * direction_scale_[i], scale_[i]);
  direction_scale_ = scale_;

  auto& directions = inner_->directions;
  dirac::with_kernels(inner_->r.precision(), [&](auto kernels) {
    kernels.update_direction({rescaled_beta, inner_->schur.k(), inner_->r, directions.front(),
                              directions.back(), inner_->q});
  });
  std::rotate(directions.begin(), directions.end() - 1, directions.end());
}

void SchurEquations::take_step(const PerColumn& alpha) {
  if (alpha != PerColumn{}) inner_->steps.push_back({alpha, inner_->p()});
  if (inner_->steps.size() == inner_->directions.size()) update_solution();
}

void SchurEquations::update_solution() {
  dirac::add_terms(scale_, inner_->steps, solution_);
  inner_->steps.clear();
}

NormalEquations::Residuals SchurEquations::refresh(const PerColumn& alpha) {
  take_step(alpha);
  update_solution();

  Residuals norms{};
  exact_.apply_k(solution_, residual_);
  norms.system = exact_.apply(solution_, residual_, residual_, -1, &gamma5_source_);
  norms.normal = exact_.apply_adjoint(residual_, residual_);
  for (int i = 0; i < max_batch; ++i) scale_[i] = std::sqrt(norms.normal[i]);
  load_residual();
  return norms;
}

bool SchurEquations::raise_precision() {
  const SolverPrecision lower = inner_->r.precision();
  if (lower == SolverPrecision::full) return false;
  const auto higher =
      lower == SolverPrecision::half ? SolverPrecision::single : SolverPrecision::full;
  if (links_.lattice().communicator.is_leader()) {
    log::note(fmt::format("the solver stalls in {} precision, and goes on in {}", name_of(lower),
                          name_of(higher)));
  }
  set_precision(higher);
  load_residual();
  return true;
}

void SchurEquations::load_residual() {
  PerColumn factor{};
  for (int i = 0; i < max_batch; ++i) factor[i] = over(1, scale_[i]);
  dirac::copy_scaled(factor, residual_, inner_->r);
}

PerColumn SchurEquations::unscaled(PerColumn norms) const {
  for (int i = 0; i < max_batch; ++i) norms[i] *= scale_[i] * scale_[i];
  return norms;
}

}  // namespace modqcd

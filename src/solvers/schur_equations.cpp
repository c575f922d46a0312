#include "solvers/schur_equations.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/log.hpp"
#include "kernels/dirac/conversions.hpp"

namespace modqcd {
namespace {

/// A column that is all zeros has the scale 0.
double over(double x, double scale) {
  return scale > 0 ? x / scale : 0;
}

}  // namespace

SchurEquations::SchurEquations(const GaugeField& links, const QuarkAction& action,
                               SolverPrecision precision, int bundles)
    : links_(links),
      action_(action),
      board_(dirac::make_checkerboard(links.lattice(), action.ls(), bundles)),
      exact_(board_, links, action, SolverPrecision::full, bundles),
      solution_(exact_.stencil().make_field()),
      gamma5_source_(exact_.stencil().make_field()),
      residual_(exact_.stencil().make_field()) {
  set_precision(precision);
}

std::size_t SchurEquations::bytes_needed(const FiveDimShape& shape, SolverPrecision precision) {
  const SiteIndex sites = SiteIndex{2} * shape.sites;
  const auto operator_and_fields = [&](SolverPrecision p) {
    return dirac::HopLinks::bytes_needed(sites, p) + 4 * FiveDimField::bytes_needed(shape, p);
  };
  return sites * (sizeof(Neighbours) + sizeof(Coordinate)) +
         operator_and_fields(SolverPrecision::full) + operator_and_fields(precision) +
         FiveDimField::bytes_needed(shape, dirac::accumulator_precision(precision));
}

// Two hops pass over two fields, one over three and one over four. The update reads r and p,
// writes p and q, and reads and writes x.
double SchurEquations::bytes_per_iteration() const {
  const FiveDimShape& shape = solution_.shape();
  const double total = 15.0 * FiveDimField::bytes_needed(shape, inner_->p.precision()) +
                       2.0 * FiveDimField::bytes_needed(shape, inner_->x.precision()) +
                       4.0 * inner_->schur.stencil().links().entries(Parity::odd).bytes();
  return total / (shape.bundles * lane_layout(SolverPrecision::full).columns);
}

void SchurEquations::set_precision(SolverPrecision precision) {
  if (inner_ && inner_->schur.stencil().precision() == precision) return;
  inner_.reset();  // before the next is allocated
  inner_ = std::make_unique<Inner>(board_, links_, action_, precision, solution_.shape().bundles);
}

void SchurEquations::reset() {
  for (const FiveDimField* field : {&solution_, &inner_->x, &inner_->p}) field->set_zero();
  scale_ = direction_scale_ = {};
}

PerColumn SchurEquations::apply_to_direction() {
  return unscaled(inner_->schur.apply(inner_->p, inner_->q, inner_->q));
}

PerColumn SchurEquations::update_residual(const PerColumn& alpha) {
  PerColumn factor{};
  for (int i = 0; i < max_batch; ++i) factor[i] = -alpha[i];
  return unscaled(inner_->schur.apply_adjoint(inner_->q, inner_->r, factor, &inner_->r));
}

void SchurEquations::update_direction(const PerColumn& alpha, const PerColumn& beta) {
  PerColumn rescaled_beta{};
  for (int i = 0; i < max_batch; ++i)
    rescaled_beta[i] = over(beta[i] * direction_scale_[i], scale_[i]);
  direction_scale_ = scale_;
  dirac::with_kernels(inner_->p.precision(), [&](auto kernels) {
    kernels.update_direction(
        {alpha, rescaled_beta, inner_->schur.k(), inner_->r, inner_->x, inner_->p, inner_->q});
  });
}

NormalEquations::Residuals SchurEquations::refresh(const PerColumn& alpha) {
  if (alpha != PerColumn{}) {
    PerColumn step{};
    for (int i = 0; i < max_batch; ++i) step[i] = alpha[i] * scale_[i];
    dirac::add_scaled(scale_, inner_->x, solution_);
    dirac::add_scaled(step, inner_->p, solution_);
    inner_->x.set_zero();
  }

  Residuals norms{};
  exact_.apply_k(solution_, residual_);
  norms.system = exact_.apply(solution_, residual_, residual_, -1, &gamma5_source_);
  norms.normal = exact_.apply_adjoint(residual_, residual_);
  for (int i = 0; i < max_batch; ++i) scale_[i] = std::sqrt(norms.normal[i]);
  load_residual();
  return norms;
}

bool SchurEquations::raise_precision() {
  const SolverPrecision lower = inner_->p.precision();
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

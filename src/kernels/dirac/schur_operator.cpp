#include "kernels/dirac/schur_operator.hpp"

namespace modqcd::dirac {

SchurOperator::SchurOperator(std::shared_ptr<const Checkerboard> board, const GaugeField& links,
                             const QuarkAction& action, SolverPrecision precision, int bundles)
    : stencil_(std::move(board), links, action, precision, bundles),
      k_(SliceFraction::k(action), precision),
      k_adjoint_(SliceFraction::k(action).adjoint(), precision),
      even_(stencil_.make_field()) {}

PerColumn SchurOperator::apply(const FiveDimField& p, const FiveDimField& q,
                               const FiveDimField& out, double factor, const FiveDimField* add_to) {
  stencil_.hop(Parity::even, q, even_, {.matrix = &k_});
  return stencil_.hop_with_norm(
      Parity::odd, even_, out,
      {.minus = &p, .gamma5 = true, .factor = for_all_columns(-factor), .add_to = add_to});
}

PerColumn SchurOperator::apply_adjoint(const FiveDimField& w, const FiveDimField& out,
                                       PerColumn factor, const FiveDimField* add_to) {
  for (double& f : factor) f = -f;
  stencil_.hop(Parity::even, w, even_, {.matrix = &k_adjoint_});
  return stencil_.hop_with_norm(
      Parity::odd, even_, out,
      {.matrix = &k_adjoint_, .minus = &w, .gamma5 = true, .factor = factor, .add_to = add_to});
}

void SchurOperator::apply_normal(const FiveDimField& p, const FiveDimField& between,
                                 const FiveDimField& out) {
  constexpr PerColumn negated = for_all_columns(-1);
  apply_k(p, between);
  stencil_.hop(Parity::even, between, even_, {.matrix = &k_});
  stencil_.hop(Parity::odd, even_, between, {.minus = &p, .gamma5 = true, .factor = negated});
  stencil_.hop(Parity::even, between, even_, {.matrix = &k_adjoint_});
  stencil_.hop(Parity::odd, even_, out,
               {.matrix = &k_adjoint_, .minus = &between, .gamma5 = true, .factor = negated});
}

}  // namespace modqcd::dirac

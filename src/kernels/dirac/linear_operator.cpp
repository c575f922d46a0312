#include "kernels/dirac/linear_operator.hpp"

#include <array>

#include "fields/five_dim/column_algebra.hpp"

namespace modqcd {

void Update::carry_out(const FermionBlock& product, const FermionBlock& out) const {
  std::vector<Term> terms{{factor, product}};
  if (add_to != nullptr) terms.push_back({for_all_columns(1), *add_to});
  combine(for_all_columns(1), terms, 0, out);
  if (squared_norms != nullptr) *squared_norms = modqcd::squared_norms(out);
}

void LinearOperator::apply_to_new(const NewDirection& direction, const FermionBlock& out,
                                  const Update& update) {
  const std::array terms{Term{for_all_columns(1), direction.r}, Term{direction.beta, direction.p}};
  combine(for_all_columns(1), terms, 0, direction.next);
  apply(direction.next, out, update);
}

void LinearOperator::take_step(const NormalStep& step) {
  apply_to_new(step.direction, step.image, step.image_update);
  apply_adjoint(step.image, step.out, step.out_update());
}

FermionBlock LinearOperator::residual(const FermionBlock& b, const FermionBlock& x,
                                      PerColumn* squared_norms) {
  FermionBlock r = workspace_->scratch_like(b);
  apply(x, r, {for_all_columns(-1), &b, squared_norms});
  return r;
}

void NormalOperator::apply(const FermionBlock& in, const FermionBlock& out, const Update& update) {
  const FermionBlock between = workspace()->scratch_like(in);
  a_.apply(in, between);
  a_.apply_adjoint(between, out, update);
}

void NormalOperator::apply_to_new(const NewDirection& direction, const FermionBlock& out,
                                  const Update& update) {
  const FermionBlock between = workspace()->scratch_like(out);
  a_.apply_to_new(direction, between);
  a_.apply_adjoint(between, out, update);
}

RightHandSides RightHandSides::from(const FermionBlock& block) {
  return {block.columns(), [block](const FermionBlock& out) {
            copy(block, out);
            return squared_norms(out);
          }};
}

}  // namespace modqcd

#include "kernels/dirac/quark_operator.hpp"

#include "fields/five_dim/column_algebra.hpp"
#include "kernels/dirac/clover_operator.hpp"
#include "kernels/dirac/domain_wall_operator.hpp"

namespace modqcd {
namespace {

using dirac::local;

constexpr PerColumn minus_one = for_all_columns(-1);

constexpr PerColumn negated(PerColumn factor) {
  for (double& f : factor) f = -f;
  return factor;
}

}  // namespace

QuarkOperator::QuarkOperator(const GaugeField& links, const QuarkAction& action,
                             const TypicalBlock& typical, ReducedForm form)
    : EvenOddOperator({links.lattice(), action.ls(), typical}),
      action_(action),
      stencil_(space(), links, action),
      has_gamma5_(form == ReducedForm::times_gamma5) {}

std::unique_ptr<QuarkOperator> QuarkOperator::make(const GaugeField& links,
                                                   const QuarkAction& action,
                                                   const TypicalBlock& typical, ReducedForm form) {
  if (action.is_wilson) return std::make_unique<CloverOperator>(links, action, typical, form);
  return std::make_unique<DomainWallOperator>(links, action, typical, form);
}

std::size_t QuarkOperator::bytes_needed(SiteIndex local_sites, const QuarkAction& action) {
  return action.is_wilson ? CloverOperator::bytes_needed(local_sites, action)
                          : DomainWallOperator::bytes_needed(local_sites);
}

double QuarkOperator::coefficient_bytes(SolverPrecision precision) {
  const auto* const k = dynamic_cast<const dirac::CloverMatrix*>(matrices().k);
  return 4.0 * (stencil_.links(precision).entries(Parity::odd).bytes() +
                (k != nullptr ? k->entries(Parity::odd, precision).bytes() : 0));
}

FermionBlock QuarkOperator::scratch(Parity parity, const FermionBlock& model) const {
  return workspace()->scratch(space().on(parity), model.columns(), model.precision());
}

// D itself

void QuarkOperator::apply(const FermionBlock& in, const FermionBlock& out, const Update& update) {
  apply_on_both(/*is_adjoint=*/false, in, out, update);
}

void QuarkOperator::apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                                  const Update& update) {
  apply_on_both(/*is_adjoint=*/true, in, out, update);
}

void QuarkOperator::apply_on_both(bool is_adjoint, const FermionBlock& in, const FermionBlock& out,
                                  const Update& update) {
  const FermionBlock input = in.aliases(out) ? workspace()->scratch_like(in) : in;
  if (in.aliases(out)) copy(in, input);
  PerColumn total{};
  for (const Parity parity : space().parities()) {
    PerColumn share{};
    std::optional<FermionBlock> add_to;
    if (update.add_to != nullptr) add_to = update.add_to->on(parity);
    apply_on_parity(is_adjoint, input, out.on(parity),
                    {update.factor, add_to ? &*add_to : nullptr,
                     update.squared_norms != nullptr ? &share : nullptr});
    total = sum_of(total, share);
  }
  if (update.squared_norms != nullptr) *update.squared_norms = total;
}

// D† = A† + γ5 B† H γ5.
void QuarkOperator::apply_on_parity(bool is_adjoint, const FermionBlock& in,
                                    const FermionBlock& out, const Update& update) {
  const Parity other = opposite(out.parity());
  const FermionBlock hopping = scratch(other, out);
  local(in.on(out.parity()), out,
        {.matrix = is_adjoint ? matrices().a_adjoint : matrices().a,
         .factor = update.factor,
         .add_to = update.add_to});
  local(in.on(other), hopping,
        {.matrix = is_adjoint ? nullptr : matrices().b, .gamma5 = is_adjoint});
  stencil_.hop(hopping, out,
               {.matrix = is_adjoint ? matrices().b_adjoint : nullptr,
                .gamma5 = is_adjoint,
                .factor = update.factor,
                .add_to = &out},
               update.squared_norms);
}

// The way to the reduced system, and back

FermionBlock QuarkOperator::source_on(Parity parity, const RightHandSides& eta,
                                      PerColumn* squared_norms) const {
  FermionBlock part = workspace()->scratch(space().on(parity), eta.columns, SolverPrecision::full);
  const PerColumn norms = eta.fill(part);
  if (squared_norms != nullptr) *squared_norms = sum_of(*squared_norms, norms);
  return part;
}

// b = γ5 (η_odd - H K η_even), or the same without γ5.
FermionBlock QuarkOperator::reduce_source(const RightHandSides& eta, PerColumn& squared_norms) {
  squared_norms = {};
  const FermionBlock even = source_on(Parity::even, eta, &squared_norms);
  FermionBlock odd = source_on(Parity::odd, eta, &squared_norms);
  local(even, even, {.matrix = matrices().k});
  stencil_.hop(even, odd, {.minus = &odd, .gamma5 = has_gamma5_, .factor = minus_one});
  return odd;
}

FermionBlock QuarkOperator::reduce_solution(const FermionBlock& psi) {
  FermionBlock y = scratch(Parity::odd, psi);
  local(psi.on(Parity::odd), y, {.matrix = matrices().a});
  return y;
}

// ψ_odd = A⁻¹ y, and ψ_even = A⁻¹ (η_even - H K y).
FermionBlock QuarkOperator::expand_solution(const RightHandSides& eta, const FermionBlock& y) {
  const FermionBlock even = source_on(Parity::even, eta);
  const FermionBlock k_y = scratch(Parity::odd, y);
  local(y, k_y, {.matrix = matrices().k});
  stencil_.hop(k_y, even, {.minus = &even, .factor = minus_one});
  local(even, even, {.matrix = matrices().a_inverse});
  local(y, y, {.matrix = matrices().a_inverse});
  return FermionBlock::joined(even, y);
}

PerColumn QuarkOperator::squared_residuals(const RightHandSides& eta, const FermionBlock& psi) {
  PerColumn total{};
  for (const Parity parity : space().parities()) {
    const FermionBlock r = source_on(parity, eta);
    PerColumn share{};
    apply_on_parity(/*is_adjoint=*/false, psi, r, {minus_one, &r, &share});
    total = sum_of(total, share);
  }
  return total;
}

// The reduced operator

void QuarkOperator::Reduced::apply(const FermionBlock& in, const FermionBlock& out,
                                   const Update& update) {
  const bool out_is_read =
      out.aliases(in) || (update.add_to != nullptr && out.aliases(*update.add_to));
  const FermionBlock k_in = out_is_read ? d_.scratch(Parity::odd, in) : out;
  local(in, k_in, {.matrix = d_.matrices().k});
  const FermionBlock even = d_.scratch(Parity::even, in);
  start_product(k_in, even);
  finish_product(in, even, out, update);
}

void QuarkOperator::Reduced::apply_to_new(const NewDirection& direction, const FermionBlock& out,
                                          const Update& update) {
  const FermionBlock k_next = update.add_to != nullptr ? d_.scratch(Parity::odd, out) : out;
  redirect(direction, k_next);
  const FermionBlock even = d_.scratch(Parity::even, out);
  start_product(k_next, even);
  finish_product(direction.next, even, out, update);
}

void QuarkOperator::Reduced::apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                                           const Update& update) {
  // M† = (γ5 M)† γ5.
  const FermionBlock input = d_.has_gamma5_ ? in : d_.scratch(Parity::odd, in);
  if (!d_.has_gamma5_) local(in, input, {.gamma5 = true});
  const FermionBlock even = d_.scratch(Parity::even, in);
  start_adjoint(input, even);
  finish_adjoint(input, even, out, update);
}

void QuarkOperator::Reduced::take_step(const NormalStep& step) {
  if (!d_.has_gamma5_) {
    LinearOperator::take_step(step);
    return;
  }
  redirect(step.direction, step.image);
  const FermionBlock even = d_.scratch(Parity::even, step.image);
  start_product(step.image, even);
  finish_product(step.direction.next, even, step.image, step.image_update,
                 [&] { start_adjoint(step.image, even); });
  finish_adjoint(step.image, even, step.out, step.out_update());
}

void QuarkOperator::Reduced::redirect(const NewDirection& direction, const FermionBlock& k_next) {
  const dirac::Finish times_k{.matrix = d_.matrices().k};
  dirac::with_kernels(k_next, times_k,
                      [&](auto kernels) { kernels.redirect(direction, k_next, times_k); });
}

void QuarkOperator::Reduced::start_product(const FermionBlock& k_in, const FermionBlock& even) {
  d_.stencil_.hop(k_in, even, {.matrix = d_.matrices().k});
}

void QuarkOperator::Reduced::start_adjoint(const FermionBlock& in, const FermionBlock& even) {
  d_.stencil_.hop(in, even, {.matrix = d_.matrices().k_adjoint});
}

void QuarkOperator::Reduced::finish_product(const FermionBlock& in, const FermionBlock& even,
                                            const FermionBlock& out, const Update& update,
                                            const std::function<void()>& meanwhile) {
  d_.stencil_.hop(even, out,
                  {.minus = &in,
                   .gamma5 = d_.has_gamma5_,
                   .factor = negated(update.factor),
                   .add_to = update.add_to,
                   .wall_weight = update.wall_weight},
                  update.squared_norms, meanwhile);
}

void QuarkOperator::Reduced::finish_adjoint(const FermionBlock& in, const FermionBlock& even,
                                            const FermionBlock& out, const Update& update) {
  d_.stencil_.hop(even, out,
                  {.matrix = d_.matrices().k_adjoint,
                   .minus = &in,
                   .gamma5 = true,
                   .factor = negated(update.factor),
                   .add_to = update.add_to,
                   .wall_weight = update.wall_weight},
                  update.squared_norms);
}

}  // namespace modqcd

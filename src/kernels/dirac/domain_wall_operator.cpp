#include "kernels/dirac/domain_wall_operator.hpp"

#include "fields/five_dim/column_algebra.hpp"

namespace modqcd {
namespace {

using dirac::local;
using dirac::SliceFraction;

constexpr PerColumn minus_one = for_all_columns(-1);

constexpr PerColumn negated(PerColumn factor) {
  for (double& f : factor) f = -f;
  return factor;
}

SliceFraction with_walls(SliceFraction fraction, const std::array<double, 2>& masses) {
  fraction.wall_masses = masses;
  return fraction;
}

}  // namespace

DomainWallOperator::Masses::Masses(const QuarkAction& action,
                                   const std::array<double, 2>& wall_masses)
    : a(with_walls(SliceFraction::a(action), wall_masses)),
      b(with_walls(SliceFraction::b(action), wall_masses)),
      k(with_walls(SliceFraction::k(action), wall_masses)),
      a_inverse(with_walls(SliceFraction::a_inverse(action), wall_masses)) {}

DomainWallOperator::DomainWallOperator(const GaugeField& links, const QuarkAction& action,
                                       const TypicalBlock& typical)
    : EvenOddOperator({links.lattice(), action.ls(), typical}),
      action_(action),
      stencil_(space(), links, action),
      a_(SliceFraction::a(action)),
      b_(SliceFraction::b(action)),
      k_(SliceFraction::k(action)),
      a_inverse_(SliceFraction::a_inverse(action)) {}

void DomainWallOperator::set_masses(const Masses& masses) {
  a_ = masses.a;
  b_ = masses.b;
  k_ = masses.k;
  a_inverse_ = masses.a_inverse;
}

std::size_t DomainWallOperator::bytes_needed(SiteIndex local_sites) {
  return local_sites * Checkerboard::table_bytes +
         dirac::HopLinks::bytes_needed(local_sites, SolverPrecision::single) +
         dirac::HopLinks::bytes_needed(local_sites, SolverPrecision::full);
}

FermionBlock DomainWallOperator::scratch(Parity parity, const FermionBlock& model) const {
  return workspace()->scratch(space().on(parity), model.columns(), model.precision());
}

// D itself

void DomainWallOperator::apply(const FermionBlock& in, const FermionBlock& out,
                               const Update& update) {
  apply_on_both(/*is_adjoint=*/false, in, out, update);
}

void DomainWallOperator::apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                                       const Update& update) {
  apply_on_both(/*is_adjoint=*/true, in, out, update);
}

void DomainWallOperator::apply_on_both(bool is_adjoint, const FermionBlock& in,
                                       const FermionBlock& out, const Update& update) {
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
void DomainWallOperator::apply_on_parity(bool is_adjoint, const FermionBlock& in,
                                         const FermionBlock& out, const Update& update) {
  const Parity other = opposite(out.parity());
  const FermionBlock hopping = scratch(other, out);
  local(in.on(out.parity()), out,
        {.matrix = is_adjoint ? &a_.adjoint : &a_.plain,
         .factor = update.factor,
         .add_to = update.add_to});
  local(in.on(other), hopping, {.matrix = is_adjoint ? nullptr : &b_.plain, .gamma5 = is_adjoint});
  stencil_.hop(hopping, out,
               {.matrix = is_adjoint ? &b_.adjoint : nullptr,
                .gamma5 = is_adjoint,
                .factor = update.factor,
                .add_to = &out},
               update.squared_norms);
}

// The way to the reduced system, and back

FermionBlock DomainWallOperator::source_on(Parity parity, const RightHandSides& eta,
                                           PerColumn* squared_norms) const {
  FermionBlock part = workspace()->scratch(space().on(parity), eta.columns, SolverPrecision::full);
  const PerColumn norms = eta.fill(part);
  if (squared_norms != nullptr) *squared_norms = sum_of(*squared_norms, norms);
  return part;
}

// b = γ5 (η_odd - H K η_even).
FermionBlock DomainWallOperator::reduce_source(const RightHandSides& eta,
                                               PerColumn& squared_norms) {
  squared_norms = {};
  const FermionBlock even = source_on(Parity::even, eta, &squared_norms);
  FermionBlock odd = source_on(Parity::odd, eta, &squared_norms);
  local(even, even, {.matrix = &k_.plain});
  stencil_.hop(even, odd, {.minus = &odd, .gamma5 = true, .factor = minus_one});
  return odd;
}

FermionBlock DomainWallOperator::reduce_solution(const FermionBlock& psi) {
  FermionBlock y = scratch(Parity::odd, psi);
  local(psi.on(Parity::odd), y, {.matrix = &a_.plain});
  return y;
}

// ψ_odd = A⁻¹ y, and ψ_even = A⁻¹ (η_even - H K y).
FermionBlock DomainWallOperator::expand_solution(const RightHandSides& eta, const FermionBlock& y) {
  const FermionBlock even = source_on(Parity::even, eta);
  const FermionBlock k_y = scratch(Parity::odd, y);
  local(y, k_y, {.matrix = &k_.plain});
  stencil_.hop(k_y, even, {.minus = &even, .factor = minus_one});
  local(even, even, {.matrix = &a_inverse_});
  local(y, y, {.matrix = &a_inverse_});
  return FermionBlock::joined(even, y);
}

PerColumn DomainWallOperator::squared_residuals(const RightHandSides& eta,
                                                const FermionBlock& psi) {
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

void DomainWallOperator::Reduced::apply(const FermionBlock& in, const FermionBlock& out,
                                        const Update& update) {
  const bool out_is_read =
      out.aliases(in) || (update.add_to != nullptr && out.aliases(*update.add_to));
  const FermionBlock k_in = out_is_read ? d_.scratch(Parity::odd, in) : out;
  local(in, k_in, {.matrix = &d_.k_.plain});
  finish_product(in, k_in, out, update);
}

void DomainWallOperator::Reduced::apply_to_new(const NewDirection& direction,
                                               const FermionBlock& out, const Update& update) {
  const FermionBlock k_next = update.add_to != nullptr ? d_.scratch(Parity::odd, out) : out;
  const dirac::Finish times_k{.matrix = &d_.k_.plain};
  dirac::with_kernels(out.precision(), times_k,
                      [&](auto kernels) { kernels.redirect(direction, k_next, times_k); });
  finish_product(direction.next, k_next, out, update);
}

void DomainWallOperator::Reduced::finish_product(const FermionBlock& in, const FermionBlock& k_in,
                                                 const FermionBlock& out, const Update& update) {
  const FermionBlock even = d_.scratch(Parity::even, in);
  d_.stencil_.hop(k_in, even, {.matrix = &d_.k_.plain});
  d_.stencil_.hop(
      even, out,
      {.minus = &in, .gamma5 = true, .factor = negated(update.factor), .add_to = update.add_to},
      update.squared_norms);
}

void DomainWallOperator::Reduced::apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                                                const Update& update) {
  const FermionBlock even = d_.scratch(Parity::even, in);
  d_.stencil_.hop(in, even, {.matrix = &d_.k_.adjoint});
  d_.stencil_.hop(even, out,
                  {.matrix = &d_.k_.adjoint,
                   .minus = &in,
                   .gamma5 = true,
                   .factor = negated(update.factor),
                   .add_to = update.add_to},
                  update.squared_norms);
}

}  // namespace modqcd

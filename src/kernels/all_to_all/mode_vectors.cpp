#include "kernels/all_to_all/mode_vectors.hpp"

#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "kernels/dirac/walls.hpp"

namespace modqcd {

ModeVectors::ModeVectors(const GaugeField& links, const QuarkAction& action)
    : d_(QuarkOperator::make(links, action)) {}

std::size_t ModeVectors::bytes_needed(SiteIndex local_sites, const QuarkAction& action) {
  constexpr int blocks = 5;  // u, z, the even part of g, and both parts of Dw g
  return QuarkOperator::bytes_needed(local_sites, action) +
         blocks * FermionBlock::bytes_needed(local_sites, action.ls(), SolverPrecision::full);
}

void ModeVectors::make(const FermionBlock& mode, const FermionField& v, const FermionField& w) {
  const FermionBlock u = d_->workspace()->zeros(d_->reduced().space(), 1, SolverPrecision::full);
  copy(mode, u);
  const FermionBlock z = d_->workspace()->scratch_like(u);
  d_->reduced().apply(u, z);
  to_source(z, w);

  const RightHandSides no_source{1, [](const FermionBlock& out) {
                                   out.set_zero();
                                   return PerColumn{};
                                 }};
  Walls(*d_, {}).read_quark(d_->expand_solution(no_source, u), 0, v);
}

// Z η is γ5 (r_odd - H K r_even), with r = (1 - c Dw) e. As Dw† = γ5 Dw γ5, Z† z is what
// γ5 (1 - c* Dw) g has on the walls where e enters, with g_odd = z and g_even = -K† H z.
void ModeVectors::to_source(const FermionBlock& z, const FermionField& w) {
  const QuarkAction& action = d_->action();
  const FermionBlock even =
      d_->workspace()->scratch(d_->space().on(Parity::even), 1, SolverPrecision::full);
  d_->stencil().hop(z, even, {.matrix = d_->matrices().k_adjoint, .factor = for_all_columns(-1)});
  const FermionBlock g = FermionBlock::joined(even, z);

  const FermionBlock dw_g = d_->workspace()->scratch_like(g);
  for (const Parity parity : g.space().parities()) {
    d_->stencil().hop(g.on(opposite(parity)), dw_g.on(parity), {});
  }
  add(for_all_columns(action.diagonal()), g, dw_g);

  const int far = action.far_wall();
  copy_from_slices(
      {0, 0, far, -std::conj(action.c_on(0)), -std::conj(action.c_on(action.ls() - 1))}, dw_g, w);
  add_to_slices({0, 0, far}, w, g);
  copy_from_slices({0, 0, far, 1, -1}, g, w);
}

}  // namespace modqcd

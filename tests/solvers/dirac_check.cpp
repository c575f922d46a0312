#include "solvers/dirac_check.hpp"

#include "kernels/dirac/conversions.hpp"
#include "kernels/dirac/schur_operator.hpp"

namespace modqcd::dirac {
namespace {

template <class Visit>
void for_each_slice(std::span<const Slices> columns, const Visit& visit) {
  for (int column = 0; column < static_cast<int>(columns.size()); ++column) {
    for (int s = 0; s < static_cast<int>(columns[column].size()); ++s) {
      visit(SliceChoice{column, s, s}, columns[column][s]);
    }
  }
}

FiveDimField import_parity(const Stencil& stencil, Parity parity, std::span<const Slices> columns) {
  const FiveDimField exact(stencil.shape(), SolverPrecision::full);
  for_each_slice(columns, [&](const SliceChoice& choice, const FermionField& slice) {
    add_to_slices(stencil.board(), parity, choice, slice, exact);
  });
  FiveDimField rounded = stencil.make_field();
  copy_scaled(for_all_columns(1), exact, rounded);
  return rounded;
}

void export_parity(const Stencil& stencil, Parity parity, const FiveDimField& field,
                   std::span<const Slices> columns) {
  const FiveDimField exact(stencil.shape(), SolverPrecision::full);
  add(field, exact);
  for_each_slice(columns, [&](const SliceChoice& choice, const FermionField& slice) {
    copy_from_slices(stencil.board(), parity, choice, exact, slice);
  });
}

/// D ψ = A ψ + H B ψ.
void apply_dirac(Stencil& stencil, const QuarkAction& action, std::span<const Slices> inputs,
                 std::span<const Slices> outputs) {
  const SliceMatrix a(SliceFraction::a(action), stencil.precision());
  const SliceMatrix b(SliceFraction::b(action), stencil.precision());
  for (const Parity parity : {Parity::even, Parity::odd}) {
    const FiveDimField same = import_parity(stencil, parity, inputs);
    const FiveDimField other = import_parity(stencil, opposite(parity), inputs);
    stencil.local(same, same, {.matrix = &a});
    stencil.local(other, other, {.matrix = &b});
    stencil.hop(parity, other, same, {.add_to = &same});
    export_parity(stencil, parity, same, outputs);
  }
}

}  // namespace

std::vector<Slices> apply_for_check(Operator which, SolverPrecision precision,
                                    const GaugeField& links, const QuarkAction& action,
                                    std::span<const Slices> inputs) {
  std::vector<Slices> outputs(inputs.size());
  for (Slices& slices : outputs) {
    for (int s = 0; s < action.ls(); ++s) slices.emplace_back(links.lattice());
  }
  links.exchange_halo();
  const int bundles = bundles_for(static_cast<int>(inputs.size()));
  SchurOperator schur(make_checkerboard(links.lattice(), action.ls(), bundles, precision), links,
                      action, precision, bundles);
  Stencil& stencil = schur.stencil();
  if (which == Operator::dirac) {
    apply_dirac(stencil, action, inputs, outputs);
    return outputs;
  }

  const FiveDimField in = import_parity(stencil, Parity::odd, inputs);
  const FiveDimField out = stencil.make_field();
  if (which == Operator::schur) {
    schur.apply_k(in, out);
    schur.apply(in, out, out);
    stencil.local(out, out, {.gamma5 = true});
  } else if (which == Operator::schur_adjoint) {
    stencil.local(in, out, {.gamma5 = true});
    schur.apply_adjoint(out, out);
  } else {
    schur.apply_normal(in, out, out);
  }
  export_parity(stencil, Parity::odd, out, outputs);
  return outputs;
}

}  // namespace modqcd::dirac

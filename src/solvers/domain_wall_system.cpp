#include "solvers/domain_wall_system.hpp"

namespace modqcd {
namespace {

constexpr PerColumn negated = for_all_columns(-1);

constexpr int index(Parity parity) {
  return static_cast<int>(parity);
}

PerColumn operator+(PerColumn a, const PerColumn& b) {
  for (int i = 0; i < max_batch; ++i) a[i] += b[i];
  return a;
}

}  // namespace

DomainWallSystem::DomainWallSystem(SchurEquations& equations, const QuarkAction& action,
                                   std::span<const FermionField> sources)
    : equations_(equations),
      stencil_(equations.exact().stencil()),
      action_(action),
      sources_(sources),
      psi_{equations.gamma5_source(), equations.solution()},
      chi_{equations.workspace(), equations.exact().workspace()},
      b_(dirac::SliceFraction::b(action), SolverPrecision::full) {}

// b = rhs_odd - H K rhs_even.
PerColumn DomainWallSystem::prepare() {
  const FiveDimField& odd = equations_.gamma5_source();
  const auto& [even, scratch] = chi_;
  const PerColumn norm =
      make_source(Parity::even, even, scratch) + make_source(Parity::odd, odd, scratch);
  equations_.exact().apply_k(even, even);
  stencil_.hop(Parity::odd, even, odd, {.minus = &odd, .gamma5 = true, .factor = negated});
  return norm;
}

PerColumn DomainWallSystem::reconstruct() {
  const dirac::SliceMatrix a(dirac::SliceFraction::a(action_), SolverPrecision::full);
  const dirac::SliceMatrix a_inverse(dirac::SliceFraction::a_inverse(action_),
                                     SolverPrecision::full);
  const auto& [even, odd] = psi_;

  stencil_.local(odd, odd, {.matrix = &a_inverse});
  make_chi(Parity::odd);
  even.set_zero();
  add_walls(Walls::e_prime, Parity::even, even);
  stencil_.hop(Parity::even, chi_[index(Parity::odd)], even, {.minus = &even, .factor = negated});
  stencil_.local(even, even, {.matrix = &a_inverse});

  // D ψ - rhs = A ψ - e' + H χ, built where χ of the same parity belongs.
  PerColumn norm{};
  for (const Parity parity : {Parity::even, Parity::odd}) {
    const FiveDimField& residual = chi_[index(parity)];
    stencil_.local(psi_[index(parity)], residual, {.matrix = &a});
    add_walls(Walls::e_prime, parity, residual, -1);
    norm = norm + stencil_.hop_with_norm(parity, chi_[index(opposite(parity))], residual,
                                         {.add_to = &residual});
    make_chi(parity);
  }
  return norm;
}

// e_0 = P+ η and e_{Ls-1} = P- η.
void DomainWallSystem::add_walls(Walls which, Parity parity, const FiveDimField& field,
                                 double sign) const {
  const auto factor = [&](double c) {
    return sign * (which == Walls::c_e ? c : 1 - c * action_.diagonal());
  };
  for (int column = 0; column < static_cast<int>(sources_.size()); ++column) {
    const dirac::SliceChoice walls{column, 0, action_.far_wall(), factor(action_.c.front()),
                                   factor(action_.c.back())};
    dirac::add_to_slices(stencil_.board(), parity, walls, sources_[column], field);
  }
}

PerColumn DomainWallSystem::make_source(Parity parity, const FiveDimField& out,
                                        const FiveDimField& scratch) {
  out.set_zero();
  scratch.set_zero();
  add_walls(Walls::e_prime, parity, out);
  add_walls(Walls::c_e, opposite(parity), scratch);
  return stencil_.hop_with_norm(parity, scratch, out, {.minus = &out, .factor = negated});
}

void DomainWallSystem::make_chi(Parity parity) {
  stencil_.local(psi_[index(parity)], chi_[index(parity)], {.matrix = &b_});
  add_walls(Walls::c_e, parity, chi_[index(parity)]);
}

void DomainWallSystem::read(const BothParities& from, const dirac::SliceChoice& choice,
                            const FermionField& out) const {
  for (const Parity parity : {Parity::even, Parity::odd}) {
    dirac::copy_from_slices(stencil_.board(), parity, choice, from[index(parity)], out);
  }
}

}  // namespace modqcd

#include "hmc/sea/sea_operator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"

namespace modqcd::hmc {

SeaOperator::SeaOperator(const Lattice& lattice, const QuarkAction& action)
    : d(GaugeField(lattice), action, {1, SolverPrecision::half}),
      force(lattice, action),
      scratch(lattice) {}

void SeaOperator::set_links(const GaugeField& links) {
  links.exchange_halo();
  d.set_links(links);
}

FermionBlock SeaOperator::zeros() const {
  return {d.space().on(Parity::odd), 1, SolverPrecision::full};
}

std::shared_ptr<SeaOperator> SeaOperators::of(QuarkAction action) {
  action.mass = 1;
  for (const auto& known : made_) {
    if (known->d.action() == action) return known;
  }
  return made_.emplace_back(std::make_shared<SeaOperator>(lattice_, action));
}

QuarkTerm::QuarkTerm(const Sea& sea, const Ratio& ratio, int number)
    : number_(number),
      name_(sea.quarks[ratio.quark].name),
      solver_(sea.quarks[ratio.quark].solver),
      force_tolerance_(sea.force_tolerance),
      action_tolerance_(sea.action_tolerance) {}

// A probe's error reaches the momenta times (ω h)² / 24, or about 1/100 at usual steps h.
QuarkTerm::Accuracy QuarkTerm::for_force(ForceUse use) const {
  if (use == ForceUse::probe) {
    return {std::max(force_tolerance_, std::min(100 * force_tolerance_, 1e-3)), Start::from_zero};
  }
  return {force_tolerance_, use == ForceUse::kick ? Start::from_zero : Start::from_guess};
}

void QuarkTerm::solve(LinearOperator& q, const NormalSource& b, const FermionBlock& x,
                      Accuracy accuracy) {
  solver_.tolerance = accuracy.tolerance;
  try {
    solve_normal(q, b, x, accuracy.start, solver_, iterations_);
  } catch (const SolveError& error) {
    throw SolveError(fmt::format("{} for the sea quark '{}'", error.what(), name_));
  }
}

}  // namespace modqcd::hmc

#include "hmc/sea/sea_operator.hpp"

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

}  // namespace modqcd::hmc

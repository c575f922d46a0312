#include "hmc/sea/sea_actions.hpp"

#include <algorithm>

#include "fields/field_records.hpp"
#include "hmc/gauge_action.hpp"
#include "hmc/sea/flavour_pair.hpp"
#include "hmc/sea/single_flavour.hpp"
#include "solvers/conjugate_gradient.hpp"

namespace modqcd::hmc {

Actions actions_of(const GaugeCouplings& couplings, const Sea& sea,
                   const std::vector<Ratio>& ratios, const Lattice& lattice,
                   const std::function<void()>& interrupt) {
  Actions actions = quenched(couplings);
  SeaOperators operators(lattice);
  for (const Ratio& ratio : ratios) {
    const TermSetup setup{sea, ratio, static_cast<int>(actions.size()), interrupt};
    if (ratio.flavours == 2) {
      actions.push_back(std::make_unique<FlavourPair>(operators, setup));
    } else {
      actions.push_back(std::make_unique<SingleFlavour>(operators, setup));
    }
  }
  return actions;
}

std::size_t bytes_needed(const Sea& sea, const std::vector<Ratio>& ratios, SiteIndex local_sites) {
  constexpr int borrowed_in_double = 8;
  std::size_t bytes = 0;
  std::vector<QuarkAction> shared;
  for (const Ratio& ratio : ratios) {
    const QuarkAction& action = sea.quarks[ratio.quark].action;
    const auto blocks = [&](int count, SolverPrecision precision) {
      return count * FermionBlock::bytes_needed(local_sites, action.ls(), precision);
    };
    const auto fields = [&](int components) {
      return local_sites * record_bytes(components, RecordPrecision::full);
    };
    std::vector<QuarkAction> used{action};
    if (ratio.flavours == 2) {
      bytes += blocks(FlavourPair::kept_blocks, SolverPrecision::full);
    } else {
      bytes += blocks(SingleFlavour::kept_blocks, SolverPrecision::full) +
               fields(SingleFlavour::kept_fermions * FermionField::site_components);
      used.push_back(reversed(action));
    }
    for (QuarkAction& massless : used) {
      massless.mass = 0;
      if (std::ranges::count(shared, massless) > 0) continue;
      shared.push_back(massless);
      bytes += DomainWallOperator::bytes_needed(local_sites) +
               fields(HopForce::site_components(action.ls()) + FermionField::site_components) +
               blocks(borrowed_in_double, SolverPrecision::full);
      // A solve that stalls in half precision goes on in single.
      for (const SolverPrecision inner : {SolverPrecision::half, SolverPrecision::single}) {
        bytes += blocks(ConjugateGradient::blocks_needed(inner) + 1, inner);
      }
    }
  }
  return bytes;
}

}  // namespace modqcd::hmc

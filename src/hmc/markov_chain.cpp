#include "hmc/markov_chain.hpp"

#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "kernels/gauge/gauge_observables.hpp"

namespace modqcd::hmc {

MarkovChain::MarkovChain(const GaugeField& start, Actions actions, const Integrator& integrator)
    : actions_(std::move(actions)),
      integrator_(integrator),
      links_(start.lattice()),
      proposal_(start.lattice(), actions_) {
  copy_links(links_, start);
}

TrajectoryRecord MarkovChain::advance(const Noise& noise) {
  const double delta_h = propose(noise);
  const bool is_accepted = noise.uniform() < std::exp(-delta_h);
  if (is_accepted) reunitarise(links_, proposal_.links);
  return {delta_h, is_accepted, plaquette(links_)};
}

void MarkovChain::advance_unchecked(const Noise& noise) {
  propose(noise);
  reunitarise(links_, proposal_.links);
}

double MarkovChain::propose(const Noise& noise) {
  reunitarise(proposal_.links, links_);
  noise.draw_momenta(proposal_.momenta);
  for (const auto& action : actions_) action->refresh(proposal_.links, noise);
  const double before = hamiltonian(proposal_, actions_);
  integrate(proposal_, actions_, integrator_);
  const double delta_h = hamiltonian(proposal_, actions_) - before;
  // Forces on a compact group are bounded, so this is no rare event that a rejection would mend.
  if (!std::isfinite(delta_h)) {
    throw Error("a trajectory's ΔH is not finite; check hmc.beta, hmc.length and hmc.steps");
  }
  return delta_h;
}

}  // namespace modqcd::hmc

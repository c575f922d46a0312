#include "hmc/markov_chain.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "base/errors.hpp"
#include "kernels/forces/link_norms.hpp"
#include "kernels/gauge/gauge_observables.hpp"

namespace modqcd::hmc {

int MarkovChain::site_components(Scheme scheme, bool has_several_terms, bool checks_reversibility) {
  const int points = scheme == Scheme::force_gradient ? 2 : 1;
  return (1 + points + (checks_reversibility ? 1 : 0)) * GaugeField::site_components +
         (points + (has_several_terms ? 1 : 0)) * AlgebraField::site_components;
}

MarkovChain::MarkovChain(const GaugeField& start, Actions actions, Integrator integrator)
    : actions_(std::move(actions)),
      integrator_(std::move(integrator)),
      links_(start.lattice()),
      proposal_(start.lattice(), actions_) {
  copy_links(links_, start);
  if (actions_.size() < 2) return;
  const AlgebraField force(start.lattice());
  for (auto& action : actions_) {
    auto monitor = std::make_unique<MonitoredAction>(std::move(action), force);
    monitors_.push_back(monitor.get());
    action = std::move(monitor);
  }
}

TrajectoryRecord MarkovChain::advance(const Noise& noise, bool checks_reversibility) {
  TrajectoryRecord record = propose(noise);
  if (checks_reversibility && record.failure.empty()) record.reversal = run_backwards();
  return conclude(record, noise.uniform() < std::exp(-record.delta_h));
}

TrajectoryRecord MarkovChain::advance_unchecked(const Noise& noise) {
  const TrajectoryRecord record = propose(noise);
  return conclude(record, record.failure.empty());
}

TrajectoryRecord MarkovChain::propose(const Noise& noise) {
  TrajectoryRecord record;
  reunitarise(proposal_.links, links_);
  noise.draw_momenta(proposal_.momenta);
  try {
    first_energy_ = squared_norm(proposal_.momenta);
    for (const auto& action : actions_) first_energy_ += action->refresh(proposal_.links, noise);
    record.has_moved = true;
    integrate(proposal_, actions_, integrator_);
    record.delta_h = hamiltonian(proposal_, actions_) - first_energy_;
    if (!std::isfinite(record.delta_h)) record.failure = "ΔH is not finite";
  } catch (const SolveError& error) {
    record.failure = std::string("ΔH is not finite, since ") + error.what();
  }
  if (!record.failure.empty()) record.delta_h = std::numeric_limits<double>::infinity();
  for (MonitoredAction* monitor : monitors_) record.terms.push_back(monitor->take_record());
  return record;
}

// The proposal's links are put back afterwards, and its momenta are not needed again.
std::optional<Reversal> MarkovChain::run_backwards() {
  const GaugeField end(links_.lattice(), 0);
  copy_links(end, proposal_.links);
  Integrator backwards = integrator_;
  backwards.length = -backwards.length;
  std::optional<Reversal> reversal;
  try {
    integrate(proposal_, actions_, backwards);
    const double delta_h = std::abs(hamiltonian(proposal_, actions_) - first_energy_);
    if (std::isfinite(delta_h)) reversal = {delta_h, largest_difference(proposal_.links, links_)};
  } catch (const SolveError&) {
    reversal.reset();
  }
  for (MonitoredAction* monitor : monitors_) monitor->take_record();
  copy_links(proposal_.links, end);
  return reversal;
}

TrajectoryRecord MarkovChain::conclude(TrajectoryRecord record, bool is_accepted) {
  record.is_accepted = is_accepted;
  if (is_accepted) reunitarise(links_, proposal_.links);
  record.plaquette = plaquette(links_);
  return record;
}

}  // namespace modqcd::hmc

#include "hmc/molecular_dynamics.hpp"

#include <algorithm>
#include <vector>

namespace modqcd::hmc {
namespace {

/// The fractions of a step by which momenta and links move in turn, starting and ending with the
/// momenta. From Omelyan, Mryglod and Folk, Comput. Phys. Commun. 151 (2003) 272.
struct Fractions {
  std::vector<double> momenta;
  std::vector<double> links;
};

Fractions fractions_of(Scheme scheme) {
  if (scheme == Scheme::omelyan2) {
    constexpr double lambda = 0.1931833275037836;
    return {{lambda, 1 - 2 * lambda, lambda}, {0.5, 0.5}};
  }
  constexpr double vartheta = 0.08398315262876693;
  constexpr double rho = 0.2539785108410595;
  constexpr double lambda = 0.6822365335719091;
  constexpr double theta = -0.03230286765269967;
  constexpr double middle = 0.5 - vartheta - lambda;
  return {{vartheta, lambda, middle, middle, lambda, vartheta},
          {rho, theta, 1 - 2 * (rho + theta), theta, rho}};
}

int deepest_halo(const Actions& actions) {
  int depth = 1;
  for (const auto& action : actions) depth = std::max(depth, action->halo_depth());
  return depth;
}

}  // namespace

PhaseSpacePoint::PhaseSpacePoint(const Lattice& lattice, const Actions& actions)
    : links(lattice, deepest_halo(actions)), momenta(lattice) {}

double hamiltonian(const PhaseSpacePoint& point, const Actions& actions) {
  double energy = squared_norm(point.momenta);
  for (const auto& action : actions) energy += action->value(point.links);
  return energy;
}

void integrate(const PhaseSpacePoint& point, const Actions& actions, const Integrator& integrator) {
  const Fractions fractions = fractions_of(integrator.scheme);
  const double size = integrator.length / integrator.steps;
  const auto add_forces = [&](double fraction) {
    for (const auto& action : actions) {
      action->add_force(point.momenta, point.links, fraction * size);
    }
  };
  for (int step = 0; step < integrator.steps; ++step) {
    for (std::size_t stage = 0; stage < fractions.links.size(); ++stage) {
      // One force ends a step and starts the next.
      const double left_over = stage == 0 && step > 0 ? fractions.momenta.back() : 0;
      add_forces(left_over + fractions.momenta[stage]);
      move_links(point.links, point.momenta, fractions.links[stage] * size);
    }
  }
  add_forces(fractions.momenta.back());
}

}  // namespace modqcd::hmc

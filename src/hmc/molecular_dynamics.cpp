#include "hmc/molecular_dynamics.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/forces/link_norms.hpp"

namespace modqcd::hmc {
namespace {

/// The fractions of a step by which momenta and links move in turn, starting and ending with the
/// momenta. From Omelyan, Mryglod and Folk, Comput. Phys. Commun. 151 (2003) 272.
struct Fractions {
  std::vector<double> momenta;
  std::vector<double> links;
  /// If not 0, the middle kick of a step h takes its force at exp(shift h² F) U. That stands for
  /// the gradient of the force (Yin and Mawhinney).
  double shift = 0;
};

Fractions fractions_of(Scheme scheme) {
  if (scheme == Scheme::omelyan2) {
    constexpr double lambda = 0.1931833275037836;
    return {{lambda, 1 - 2 * lambda, lambda}, {0.5, 0.5}};
  }
  if (scheme == Scheme::force_gradient) return {{1.0 / 6, 2.0 / 3, 1.0 / 6}, {0.5, 0.5}, 1.0 / 24};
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

/// Updates of the momenta (*kicks*) are put off until the links are about to move. So one force
/// serves the end of a step and the start of the next, even across the steps of the level outside.
class Trajectory {
 public:
  Trajectory(const PhaseSpacePoint& point, const Actions& actions, const Integrator& integrator)
      : point_(point), fractions_(fractions_of(integrator.scheme)), levels_{{integrator.steps}} {
    for (const int steps : integrator.substeps) levels_.push_back({steps});
    for (std::size_t term = 0; term < actions.size(); ++term) {
      const int level = integrator.levels.empty() ? 0 : integrator.levels.at(term);
      levels_.at(level).actions.push_back(actions[term].get());
    }
    if (fractions_.shift != 0) shifted_.emplace(point.links.lattice(), actions);
  }

  void run(double length) {
    move(0, length);
    apply_waiting_kicks();
  }

 private:
  struct Level {
    int steps;
    std::vector<Action*> actions{};
    double waiting_kick = 0;
  };

  void move(std::size_t depth, double time) {
    if (depth == levels_.size()) {
      apply_waiting_kicks();
      move_links(point_.links, point_.momenta, time);
      return;
    }
    Level& level = levels_[depth];
    const double size = time / level.steps;
    for (int step = 0; step < level.steps; ++step) {
      for (std::size_t stage = 0; stage < fractions_.links.size(); ++stage) {
        const double kick = fractions_.momenta[stage] * size;
        if (shifted_ && stage == 1) {
          kick_at_shifted_links(level, kick, fractions_.shift * size * size);
        } else {
          level.waiting_kick += kick;
        }
        move(depth + 1, fractions_.links[stage] * size);
      }
      level.waiting_kick += fractions_.momenta.back() * size;
    }
  }

  void apply_waiting_kicks() {
    for (Level& level : levels_) {
      if (const double kick = std::exchange(level.waiting_kick, 0); kick != 0) {
        for (Action* action : level.actions) action->add_force(point_.momenta, point_.links, kick);
      }
    }
  }

  void kick_at_shifted_links(const Level& level, double kick, double shift) {
    set_zero(shifted_->momenta);
    for (Action* action : level.actions) {
      action->add_force(shifted_->momenta, point_.links, 1, ForceUse::probe);
    }
    copy_links(shifted_->links, point_.links);
    move_links(shifted_->links, shifted_->momenta, shift);
    for (Action* action : level.actions) {
      action->add_force(point_.momenta, shifted_->links, kick, ForceUse::kick_after_probe);
    }
  }

  const PhaseSpacePoint& point_;
  Fractions fractions_;
  std::vector<Level> levels_;
  std::optional<PhaseSpacePoint> shifted_;  ///< its momenta hold the force that shifts its links
};

}  // namespace

PhaseSpacePoint::PhaseSpacePoint(const Lattice& lattice, const Actions& actions)
    : links(lattice, deepest_halo(actions)), momenta(lattice) {}

double hamiltonian(const PhaseSpacePoint& point, const Actions& actions) {
  double energy = squared_norm(point.momenta);
  for (const auto& action : actions) energy += action->value(point.links);
  return energy;
}

void integrate(const PhaseSpacePoint& point, const Actions& actions, const Integrator& integrator) {
  Trajectory(point, actions, integrator).run(integrator.length);
}

}  // namespace modqcd::hmc

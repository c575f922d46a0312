#pragma once

#include <deque>
#include <span>

#include "hmc/markov_chain.hpp"
#include "hmc/sea/sea.hpp"

namespace modqcd::hmc {

/// Chooses what a job leaves open of a sea's dynamics, from the trajectories of thermalisation. It
/// never looks at a clock, so the same chain is always tuned alike.
///
/// After the first third of them it moves the Hasenbusch masses, towards equal largest forces among
/// each flavour's ratios. From then on it sets the steps for an acceptance of 85%.
class Tuner {
 public:
  /// `sea` must outlive it.
  Tuner(const Sea& sea, Dynamics first, const Coordinate& lattice, int trajectories);

  [[nodiscard]] const Dynamics& dynamics() const { return dynamics_; }

  /// Takes the record of a trajectory that ran with dynamics(). They count from 1.
  void observe(int trajectory, const TrajectoryRecord& record);

  /// All that it has learnt. restore() changes nothing and returns false if the values do not fit.
  [[nodiscard]] std::vector<double> state() const;
  bool restore(std::span<const double> state);

 private:
  struct Sample {
    double steps;
    double delta_h;
  };

  void balance_masses(std::size_t first, std::size_t end);
  void choose_steps(int trajectories_left);
  [[nodiscard]] double acceptance_at(int steps) const;
  void raise_steps();

  const Sea& sea_;
  Dynamics dynamics_;
  int trajectories_;
  int most_steps_;
  double wild_delta_h_;
  std::vector<double> forces_;  ///< by ratio: its largest forces, summed over trajectories
  std::deque<Sample> samples_;
};

}  // namespace modqcd::hmc

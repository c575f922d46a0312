// What defines the quark terms of a Markov chain. docs/sea-quarks.md has the formulas.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/quark_action.hpp"
#include "base/solver_settings.hpp"
#include "hmc/settings.hpp"

namespace modqcd::hmc {

struct SeaQuark {
  std::string name;
  QuarkAction action;
  int flavours = 2;
  SolverSettings solver{};  ///< for its precision and max_iterations
  /// The Hasenbusch masses, rising from the quark's mass towards 1. If they are not given, they are
  /// tuned.
  std::optional<std::vector<double>> hasenbusch{};
  /// The levels of the integrator: one for all of the quark's ratios, or one for each, the lightest
  /// first.
  std::vector<int> levels{0};
};

/// With the slices of a real action in the opposite order.
QuarkAction reversed(QuarkAction action);

struct Sea {
  std::vector<SeaQuark> quarks{};
  double force_tolerance = 1e-7;
  double action_tolerance = 1e-10;
  bool tunes_steps = false;
  /// If this is set, the innermost substeps are adjusted to the other levels' steps, so that a
  /// trajectory has about so many steps for the gauge action.
  std::optional<int> gauge_steps{};
};

/// The weight [det D(mass) / det D(heavy_mass)]^flavours. A flavour's ratios follow each other,
/// from its own mass up to 1.
struct Ratio {
  int quark;     ///< in Sea::quarks
  int flavours;  ///< 1 or 2
  double mass;
  double heavy_mass;

  bool operator==(const Ratio&) const = default;
};

/// How a chain moves. Tuning changes this, but never the distribution of the links. The terms of
/// the action are the gauge action and then the ratios.
struct Dynamics {
  Integrator integrator{};
  std::vector<Ratio> ratios{};

  /// All that tuning may change: the steps of each level, and then each ratio's two masses.
  [[nodiscard]] std::vector<double> tuned_values() const;
  /// The inverse of tuned_values(). It reads as many values as that returns.
  void set_tuned_values(const double* values);

  bool operator==(const Dynamics&) const = default;
};

/// The ratios of the sea, with the usual Hasenbusch masses where it has none, and their levels. The
/// gauge action goes on the innermost level of the integrator.
Dynamics dynamics_of(const Sea& sea, const Integrator& integrator);

/// Enough steps on level 0 for about 80% of trajectories to be accepted.
int usual_steps(const Dynamics& dynamics, const Coordinate& lattice);

/// Sets the steps of level 0, and with Sea::gauge_steps also the innermost substeps.
void set_steps(const Sea& sea, int steps, Integrator& integrator);

}  // namespace modqcd::hmc

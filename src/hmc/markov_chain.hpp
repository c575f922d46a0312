#pragma once

#include <optional>
#include <string>

#include "hmc/molecular_dynamics.hpp"
#include "hmc/monitored_action.hpp"

namespace modqcd::hmc {

/// By how much a trajectory that is run backwards misses its start.
struct Reversal {
  double delta_h = 0;  ///< in modulus
  double links = 0;    ///< the largest Frobenius norm of a difference
};

struct TrajectoryRecord {
  double delta_h = 0;
  bool is_accepted = false;
  double plaquette = 0;  ///< of the links that the chain has afterwards
  /// If not empty, why the trajectory has no ΔH. That then counts as infinite.
  std::string failure{};
  bool has_moved = false;           ///< false if it failed in a heat bath, whatever its steps
  std::vector<TermRecord> terms{};  ///< if the action has more than one
  std::optional<Reversal> reversal{};
};

/// Hybrid Monte Carlo. A trajectory depends on nothing but the links and its noise, so a chain that
/// is rebuilt from stored links goes on bit for bit. All calls are collective.
///
/// After a trajectory that failed, links() is sound, but the other fields may hold NaN. Build a new
/// chain from it.
class MarkovChain {
 public:
  /// The most complex numbers that it holds for each site, beside its actions.
  static int site_components(Scheme scheme, bool has_several_terms, bool checks_reversibility);

  /// Copies the links, which need be in SU(3) only to single precision. If a term throws during
  /// a trajectory, links() stay as they were.
  MarkovChain(const GaugeField& start, Actions actions, Integrator integrator);

  /// One trajectory and its Metropolis step. The reversibility check changes nothing in the chain.
  TrajectoryRecord advance(const Noise& noise, bool checks_reversibility = false);

  /// One trajectory that is accepted unless it fails. Far from equilibrium ΔH grows with the
  /// volume, and the Metropolis step might never let the chain leave.
  TrajectoryRecord advance_unchecked(const Noise& noise);

  /// Their halo is one site deep.
  [[nodiscard]] const GaugeField& links() const { return links_; }

 private:
  TrajectoryRecord propose(const Noise& noise);
  std::optional<Reversal> run_backwards();
  TrajectoryRecord conclude(TrajectoryRecord record, bool is_accepted);

  Actions actions_;
  std::vector<MonitoredAction*> monitors_;
  Integrator integrator_;
  GaugeField links_;
  PhaseSpacePoint proposal_;
  double first_energy_ = 0;
};

}  // namespace modqcd::hmc

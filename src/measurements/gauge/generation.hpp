#pragma once

#include <filesystem>
#include <string>

#include "hmc/sea/sea.hpp"
#include "io/fields/field_header.hpp"
#include "tasks/ensemble.hpp"

namespace modqcd {

/// How a job makes its own gauge fields: its [hmc] table. All chains share it.
struct Generation {
  enum class Start { cold, hot, file };

  Coordinate lattice{};
  hmc::GaugeCouplings couplings{};
  hmc::Sea sea{};
  hmc::Integrator integrator{};  ///< before any tuning
  int seed = 0;
  Start start = Start::cold;
  std::filesystem::path start_file{};
  int thermalise = 0;
  int trajectories = 1;
  int every = 1;
  io::FileFormat format = io::FileFormat::nersc;
  int precision = 64;
  int check_reversibility = 0;  ///< every n-th trajectory is checked
  int begun_chains = 0;         ///< how many chains earlier runs have begun

  /// Describes all that decides a chain's configurations, but not how many there are. The text is
  /// stored, so a later release must give the same one.
  [[nodiscard]] std::string identity() const;

  /// "wilson_beta6_seed1", with the sea's masses and action if it has any.
  [[nodiscard]] std::string label() const;

  /// The integrator's steps and the mass ratios with which thermalisation starts.
  [[nodiscard]] hmc::Dynamics first_dynamics() const { return hmc::dynamics_of(sea, integrator); }

  /// "cfg.10.nersc".
  [[nodiscard]] std::string file_name(int trajectory) const;

  /// The chains' configurations in turn: the first of each, then the second of each, and so on.
  [[nodiscard]] Ensemble ensemble(const std::filesystem::path& directory, int chains) const;

  /// The last trajectory of the step that makes this configuration. The final step also runs any
  /// remaining trajectories, which are too few to give another configuration.
  [[nodiscard]] int end_of_step(const Configuration& configuration) const {
    return trajectories - configuration.trajectory < every ? trajectories
                                                           : configuration.trajectory;
  }
};

}  // namespace modqcd

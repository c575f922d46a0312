#pragma once

#include <optional>

#include "hmc/markov_chain.hpp"
#include "io/chain_history.hpp"
#include "measurements/gauge/generation.hpp"

namespace modqcd {

/// Where a chain stands between two trajectories.
struct ChainState {
  GaugeField links;
  hmc::Dynamics dynamics;
  int failures = 0;  ///< of the latest trajectories, in a row
};

/// One of a job's chains, with the fields that it needs to move. A trajectory that fails is
/// rejected with a warning, and a run of them throws an Error. All calls are collective.
class RunningChain {
 public:
  /// `generation` must outlive it.
  RunningChain(const Generation& generation, int chain, const ChainState& start);

  /// Trajectory `number` of thermalisation, counted from 1.
  hmc::TrajectoryRecord thermalise(int number);
  /// Trajectory `number` of the chain itself, which it adds to `rows`.
  void advance(int number, io::ChainHistory& rows);

  void set_dynamics(const hmc::Dynamics& dynamics);
  [[nodiscard]] ChainState state() const { return {chain_->links(), dynamics_, failures_}; }

 private:
  void build(const GaugeField& links);
  void deal_with_failure(const hmc::TrajectoryRecord& record, const std::string& trajectory);
  void warn(const std::string& text) const;

  const Generation& generation_;
  int number_;
  hmc::Dynamics dynamics_;
  int failures_;
  std::optional<hmc::MarkovChain> chain_;
};

/// Those that the history in a folder records, which the chain must keep. Collective.
hmc::Dynamics recorded_dynamics(const Generation& generation, const std::filesystem::path& folder,
                                const comm::Communicator& ranks);

}  // namespace modqcd

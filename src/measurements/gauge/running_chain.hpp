#pragma once

#include <optional>

#include "base/stopwatch.hpp"
#include "hmc/markov_chain.hpp"
#include "io/chain_history.hpp"
#include "measurements/gauge/generation.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {

/// Where a chain stands between two trajectories.
struct ChainState {
  GaugeField links;
  hmc::Dynamics dynamics;
  int failures = 0;  ///< how many of the latest trajectories have failed in a row
};

/// The random numbers for one trajectory of the chain to which the context's configuration belongs.
hmc::Noise noise_of(const Generation& generation, const TaskContext& context, int trajectory);

/// The chain of a step's configuration, with the fields that it needs to move. A trajectory that
/// fails is rejected with a warning, and a run of them throws an Error. If the job is ending, a
/// trajectory throws StoppedEarly and leaves state() as it was. All calls are collective.
class RunningChain {
 public:
  /// `generation` and `context` must outlive it.
  RunningChain(const Generation& generation, const ChainState& start, const TaskContext& context);

  /// Trajectory `number` of thermalisation, counted from 1.
  hmc::TrajectoryRecord thermalise(int number);
  /// Trajectory `number` of the chain itself, which it adds to `rows`.
  void advance(int number, io::ChainHistory& rows);

  void set_dynamics(const hmc::Dynamics& dynamics);
  [[nodiscard]] ChainState state() const { return {chain_->links(), dynamics_, failures_}; }

  /// Prints a line about this chain, on the group's leader only.
  void say(void (&to_log)(std::string_view), const std::string& text) const;

 private:
  void build(const GaugeField& links);
  void follow_up(const hmc::TrajectoryRecord& record, const std::string& trajectory);

  const Generation& generation_;
  const TaskContext& context_;
  hmc::Dynamics dynamics_;
  int failures_;
  std::optional<hmc::MarkovChain> chain_;
  Stopwatch silence_;
};

/// The steps and mass ratios in a folder's history. The chain must keep them. Collective.
hmc::Dynamics recorded_dynamics(const Generation& generation, const std::filesystem::path& folder,
                                const comm::Communicator& ranks);

}  // namespace modqcd

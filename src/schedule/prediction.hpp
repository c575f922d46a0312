#pragma once

#include <set>
#include <string>
#include <vector>

#include "schedule/costs.hpp"
#include "schedule/job.hpp"
#include "schedule/scheduler.hpp"

namespace modqcd {

/// A group of a launch that has not happened.
struct PlannedGroup {
  Roles roles;
  Hardware hardware;
  RankShare rank;
};

struct Prediction {
  struct Group {
    double busy_seconds = 0;
    double solving_seconds = 0;  ///< in steps of the role `solve`
    double peak_bytes = 0;       ///< of one rank: on its GPU, if it has one
  };

  double seconds = 0;       ///< from launch to exit
  double gpu_seconds = 0;   ///< all GPUs are held for all that time
  double tail_seconds = 0;  ///< see tail.hpp
  double disk_bytes = 0;
  std::vector<Group> groups{};
  std::set<std::string> scaled{};   ///< tasks whose cost comes from other hardware
  std::set<std::string> guessed{};  ///< tasks that have never been timed
};

/// Plays the whole job with the real scheduler, on groups whose orders take what the costs say.
Prediction predict(const Job& job, const std::vector<PlannedGroup>& groups,
                   const SchedulerLimits& limits, const Costs& costs);

}  // namespace modqcd

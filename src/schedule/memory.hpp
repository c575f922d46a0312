#pragma once

#include <set>
#include <vector>

#include "schedule/job.hpp"
#include "schedule/scheduler.hpp"

/// What a job takes, from its tasks' declarations alone. Sizes are doubles, which cannot overflow.
namespace modqcd {

/// The most that one rank holds at once, in bytes.
struct MemoryNeed {
  double fields = 0;   ///< where the kernels run: on the GPU, if there is one
  double staging = 0;  ///< on the host, for fields on their way

  [[nodiscard]] double total() const { return fields + staging; }
};

class MemoryModel {
 public:
  explicit MemoryModel(const Job& job);

  /// For a rank of `groups[group]` that has this many sites.
  [[nodiscard]] MemoryNeed need(const std::vector<Roles>& groups, int group, SiteIndex local_sites,
                                const SchedulerLimits& limits) const;

 private:
  /// What the units of one role read or make, in bytes per site.
  struct Footprint {
    double largest_unit = 0;  ///< its unshared objects
    double shared = 0;
    double largest_object = 0;
    double units = 0;  ///< on one configuration, with unshared objects
    std::set<int> tasks;
    bool is_all_in_sequence = true;
  };

  void add(const Plan::Unit& unit, std::set<int>& shared_so_far);

  const Job& job_;
  PerRole<Footprint> footprints_;
};

/// For each configuration, if each role has one group.
struct StreamedBytes {
  double shared = 0;  ///< such as the links; each further group that needs them gets a copy
  double unshared = 0;
};

StreamedBytes streamed_bytes(const Job& job);

/// The most that a rank with so many sites holds at once, for a plan of plan_in_order().
double peak_bytes_in_order(const Plan& plan, const TaskGraph& tasks, SiteIndex local_sites);

}  // namespace modqcd

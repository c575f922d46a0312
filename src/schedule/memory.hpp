#pragma once

#include <functional>
#include <set>
#include <vector>

#include "schedule/job.hpp"
#include "schedule/scheduler.hpp"

/// What a job takes, from its tasks' declarations alone. Sizes are doubles, which cannot overflow.
namespace modqcd {

/// The most that one rank holds at once, in bytes.
struct MemoryNeed {
  double fields = 0;   ///< where the kernels run: on the GPU, if there is one
  double staging = 0;  ///< on the host: fields on their way, and objects that are no fields

  [[nodiscard]] double total() const { return fields + staging; }
};

class MemoryModel {
 public:
  explicit MemoryModel(const Job& job);

  /// For a rank of `groups[group]` that has this many sites.
  [[nodiscard]] MemoryNeed need(const std::vector<Roles>& groups, int group, SiteIndex local_sites,
                                const SchedulerLimits& limits) const;

 private:
  /// What the units of one role read or make.
  struct Footprint {
    double largest_unit = 0;  ///< its unshared objects
    double with_kept = 0;     ///< the most of a unit, together with all that is kept meanwhile
    double shared = 0;
    double largest_object = 0;
    double units = 0;  ///< on one configuration, with unshared objects
    bool is_all_in_sequence = true;
  };

  /// In the units of a Footprint.
  struct Holdings {
    double held = 0;
    double staged = 0;
  };

  [[nodiscard]] PerRole<Footprint> footprints(const std::function<double(int object)>& size) const;
  [[nodiscard]] Holdings holdings(const PerRole<Footprint>& footprints,
                                  const std::vector<Roles>& groups, int group,
                                  const SchedulerLimits& limits) const;

  const Job& job_;
  PerRole<Footprint> fields_;  ///< in bytes per site
  PerRole<Footprint> slices_;  ///< of the objects that go by time slice, in bytes per slice
  PerRole<Footprint> wholes_;  ///< of those that each rank holds whole, in bytes
  PerRole<std::set<int>> tasks_;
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

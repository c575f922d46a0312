#pragma once

#include <functional>
#include <set>
#include <vector>

#include "base/decomposition.hpp"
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

/// The sites and faces of the rank that has the largest box.
RankShare share_of(const Decomposition& decomposition, bool is_gpu);

/// What a GPU's driver takes of its memory for a process; 0 on a CPU.
double driver_bytes(const RankShare& rank);
double working_bytes(const TaskDeclaration& task, const RankShare& rank);
MemoryNeed object_need(const Job& job, int object, const RankShare& rank);

class MemoryModel {
 public:
  explicit MemoryModel(const Job& job);

  /// For a rank of `groups[group]`, in whatever order the scheduler gives out the work.
  [[nodiscard]] MemoryNeed need(const std::vector<Roles>& groups, int group, const RankShare& rank,
                                const SchedulerLimits& limits) const;

 private:
  /// What the units of one role read or make.
  struct Footprint {
    double largest_unit = 0;  ///< its unshared objects
    double with_kept = 0;     ///< the peak of one unit plus all that is kept for later stages
    double shared = 0;
    double largest_object = 0;
    double units = 0;  ///< on one configuration, with unshared objects
    bool is_all_in_sequence = true;
  };

  struct Footprints {
    PerRole<Footprint> all;
    PerRole<Footprint> mobile;   ///< of the units that may be guests
    PerRole<double> for_solves;  ///< what it makes on one configuration that may be sent ahead
  };

  /// In the units of a Footprint.
  struct Holdings {
    double held = 0;
    double staged = 0;
  };

  using Measure = std::function<double(int object)>;
  [[nodiscard]] Footprints footprints(const Measure& size) const;
  [[nodiscard]] PerRole<Footprint> footprints(const Measure& size, Mobility least) const;
  [[nodiscard]] Holdings holdings(const Footprints& footprints, const std::vector<Roles>& groups,
                                  int group, const SchedulerLimits& limits) const;

  [[nodiscard]] double staged_ahead(const Footprints& footprints, const Roles& roles, int group,
                                    const SchedulerLimits& limits) const;

  const Job& job_;
  Footprints fields_;  ///< in bytes per site
  Footprints halos_;   ///< in bytes per site of the faces
  Footprints slices_;  ///< of the objects that go by time slice, in bytes per slice
  Footprints wholes_;  ///< of those that each rank holds whole, in bytes
  PerRole<std::set<int>> tasks_;
  PerRole<std::set<int>> mobile_tasks_;
};

/// The groups that could not work within these limits.
using LimitsCheck = std::function<std::set<int>(const SchedulerLimits& limits)>;

/// The usual limits, with less room for meetings if memory is short. A group with memory to spare
/// gets room for a guest, and then for objects that are sent ahead. The result may still fail the
/// check, if even the tightest limits do.
SchedulerLimits fit_limits(const Job& job, const std::vector<Roles>& groups,
                           const LimitsCheck& overloaded);

/// The groups that would send or receive ahead, if they had the memory for it.
std::set<int> groups_that_work_ahead(const Job& job, const std::vector<Roles>& groups);

/// The bytes that travel between groups for each configuration, if each role has one group.
struct StreamedBytes {
  double shared = 0;  ///< such as the links; each further group that needs them gets a copy
  double unshared = 0;
};

StreamedBytes streamed_bytes(const Job& job);
/// The bytes of one transfer of the object.
double streamed_bytes(const Job& job, int object);

/// The most that a rank holds at once, for a plan of plan_in_order().
double peak_bytes_in_order(const Plan& plan, const TaskGraph& tasks, const RankShare& rank);

}  // namespace modqcd

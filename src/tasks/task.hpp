#pragma once

#include <any>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/geometry.hpp"
#include "base/site_records.hpp"
#include "comm/records/field_description.hpp"
#include "tasks/role.hpp"
#include "tasks/step_results.hpp"

namespace modqcd {

struct Configuration;
struct Lattice;
class TaskContext;

/// Says how to send an object that is not a lattice field to another group. Each rank of a group
/// holds all of such an object, in the host's memory.
struct WholeObject {
  std::size_t most_bytes = 0;  ///< for planning memory
  /// Turns the object into bytes. Only the group's leader, its rank 0, calls it.
  std::function<std::string(const std::any& object)> pack{};
  std::function<std::any(std::string_view bytes)> unpack{};
};

/// The type of an object that tasks hand to each other. An object whose type has neither `pack` nor
/// `whole` cannot leave the group that made it.
struct ObjectType {
  std::string name;
  comm::RecordType record{};
  std::function<SiteRecords(const std::any& object)> pack{};
  /// Collective.
  std::function<std::any(const Lattice& lattice, const SiteRecords& records)> unpack{};
  /// An object that is not a lattice field sets this instead of `record`, `pack` and `unpack`.
  std::optional<WholeObject> whole{};
  /// True if the object has one `record` for each time slice, instead of one for each site. A rank
  /// then holds the slices that slices_of() gives, in the host's memory.
  bool is_by_slice = false;

  [[nodiscard]] bool can_travel() const { return pack || whole; }
};

/// Names one output of one step of a task, on the current configuration.
struct ObjectName {
  std::string task;
  int index = 0;
  int output = 0;
};

/// Says whether a step may run in a group that lacks its role, if that is faster. A contraction may
/// then go to a solver group, and a `solve` step with shared outputs to a contraction group.
enum class Mobility {
  none,
  when_loading,  ///< on the configurations where Task::only_loads says so
  always
};

/// Describes a rank, for estimating a step's memory. That rank may run another build than this.
struct RankShare {
  SiteIndex sites = 0;
  SiteIndex face_sites = 0;  ///< the sites of other ranks that lie one step from its own
  bool is_gpu = false;
  /// Whether to count what a step takes only when things go wrong, as when a solve stalls.
  bool counts_reserves = true;
};

/// Apart from a task's inputs, this is all that the planner knows about it.
struct TaskDeclaration {
  /// Leave the role out for a cheap step. Each group that needs its output then repeats it.
  std::optional<Role> role{};
  /// The number of steps on each configuration, such as one for each source position.
  int steps = 1;
  std::vector<ObjectType> outputs{};
  /// True if the outputs serve a whole configuration, as links do. They are then copied to each
  /// group that needs them. Otherwise an output goes to only one group of each role.
  bool shares_outputs = false;
  /// A measurement's steps always run. Other steps run only if their outputs are needed.
  bool is_measurement = false;
  /// If this is true, a resumed job skips the steps whose results are stored already.
  bool is_resumable = true;
  /// Whether the job goes on after a step throws a SolveError or an InputError on all its ranks.
  bool may_be_skipped = false;
  /// The memory that a step needs on one rank, beside its inputs and outputs.
  std::function<std::size_t(SiteIndex local_sites)> working_bytes{};
  /// With a name such as "propagators", each step's progress line says how many are left.
  std::string counted_as{};
  /// True for a measurement that computes nothing, and only stores or sends fields. Its table may
  /// then differ between the configurations of one directory.
  bool only_moves_fields = false;
  /// True if a step continues the same step of its chain's previous configuration, whose state is
  /// in TaskContext::kept. The steps of a chain then run in order, in one group. Such a task must
  /// read no objects, share its outputs, and have a role other than `solve`.
  bool runs_in_sequence = false;
  /// If this is true and the real and complex datasets of all steps pass output.large_result_mib,
  /// each group writes its own. Task::renumber and Task::complete then do not see them.
  bool has_large_results = false;
  Mobility mobility = Mobility::none;
  /// True if rounding in the inputs shows in the results, as in a sloppy solve. The steps that
  /// compute those inputs then keep to their roles, since another back end rounds differently.
  bool amplifies_rounding = false;
  /// Set this instead of `working_bytes` if the memory depends on the halo or the back end.
  std::function<std::size_t(const RankShare& rank)> working_bytes_on{};
  /// The size of the files that a step writes itself, on a lattice of so many sites.
  std::function<std::size_t(SiteIndex sites)> file_bytes{};
  /// True if the task only makes others faster, and does not change their results. A job may then
  /// add or drop this task, and still resume.
  bool only_saves_time = false;
};

/// Returns the declaration, changed so that its steps may run in groups of another role.
inline TaskDeclaration mobile(TaskDeclaration declaration) {
  declaration.mobility = Mobility::always;
  return declaration;
}

/// One named piece of a job, done in independent steps on each configuration. Every rank of every
/// group holds the same tasks; the scheduler decides which group runs which step.
class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  [[nodiscard]] virtual TaskDeclaration declare() const = 0;
  [[nodiscard]] virtual std::vector<ObjectName> inputs(int index) const = 0;

  /// Does one step. It must leave its inputs as they are. Collective.
  virtual void run(int index, TaskContext& context) const = 0;

  /// Describes whatever decides a step's outcome, apart from the task's table and the step's
  /// inputs. A job reuses a step's stored results only if all three are unchanged.
  [[nodiscard]] virtual std::string identity(int /*index*/) const { return {}; }

  /// The part of a step's identity that differs between configurations. Messages quote it, so use
  /// plain words such as "the position (0, 0, 0, 4)".
  [[nodiscard]] virtual std::string identity_on(const Configuration& /*configuration*/,
                                                int /*index*/) const {
    return {};
  }

  /// The file that a step reads, if any. The step must call TaskContext::record_checksum for it. If
  /// the file is touched later, the step runs again and must find the same checksum.
  [[nodiscard]] virtual std::filesystem::path file_read(const Configuration& /*configuration*/,
                                                        int /*index*/) const {
    return {};
  }

  /// Whether the steps on this configuration would only read back what an earlier run has stored,
  /// with the same bits in any group. One rank calls it, before the run.
  [[nodiscard]] virtual bool only_loads(const Configuration& /*configuration*/) const {
    return false;
  }

  /// Throws an InputError if the steps would not be able to write their files. One rank calls it
  /// before a run that has such steps left. Commands that only read do not call it.
  virtual void check_writable() const {}

  /// Brings a stored step's results up to date before they are joined with others. A job may have
  /// moved the step to another index, and an earlier release may have stored fewer datasets.
  virtual void renumber(int /*index*/, StepResults& /*results*/) const {}

  /// May add datasets that follow from all steps, just before a result file is written. It must
  /// leave the others as they are. One rank calls it.
  virtual void complete(const std::string& /*name*/, Datasets& /*file*/) const {}

  /// Whether a measurement's step must run again although its results are stored.
  /// `is_unfinished` says whether other steps are left on that configuration.
  [[nodiscard]] virtual bool must_repeat(const Configuration& /*configuration*/, int /*index*/,
                                         bool /*is_unfinished*/) const {
    return false;
  }
};

}  // namespace modqcd

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/parameter.hpp"
#include "comm/launch/roll_call.hpp"
#include "comm/streams/streams.hpp"
#include "fields/field.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {

/// The groups of other codes that a job sends fields to or takes them from. The scheduler knows
/// nothing of them: tasks talk to them, over streams that join the whole launch.
class OutsideGroups {
 public:
  /// Reads a colour from the job, and notes that the launch must have it.
  int read_colour(const Parameter& colour);

  /// Collective over the whole launch; all the program's ranks throw the same InputError if the
  /// launch does not suit the job. `own` are the program's groups.
  void connect(const comm::Groups& own, std::optional<int> group_size,
               const comm::StreamOptions& options);
  /// Waits until the outside groups have finished too. Returns the job's `status`, or `failed` if
  /// it was done and they have left fields unacknowledged. Collective over the program's ranks.
  [[nodiscard]] ExitStatus finish(ExitStatus status);

  /// The groups of a colour. There are several if --group-size has split it.
  [[nodiscard]] std::vector<comm::GroupIndex> parts(int colour) const;
  /// The group of that colour that works for this one. Consecutive groups get different ones.
  [[nodiscard]] comm::GroupIndex partner(int colour) const;

  /// These two wait if they must. They throw StoppedEarly if the job is stopped meanwhile.
  void send(const std::vector<comm::GroupIndex>& to, const comm::FieldDescription& field,
            const Field& values, const TaskContext& context, const comm::SendOptions& options = {});
  SiteRecords receive(comm::GroupIndex from, const std::string& name, const comm::RecordType& type,
                      const TaskContext& context);

 private:
  void check_launch(const comm::RollCall& roll_call) const;
  [[nodiscard]] bool report_unacknowledged(ExitStatus status) const;
  comm::Streams& streams_for(const TaskContext& context);

  std::map<int, std::string> mentions_;     ///< where the job names each colour
  std::optional<comm::Groups> own_groups_;  ///< of the program
  std::optional<comm::Groups> groups_;      ///< of the whole launch
  std::optional<comm::Streams> streams_;
  bool has_deadline_ = false;
};

/// The metadata of a job's fields is TOML: one line for each key.
std::string metadata_line(const std::string& key, const std::string& text);

/// The name and the metadata by which outside groups know a propagator.
comm::FieldDescription describe_propagator(const Configuration& configuration,
                                           const std::string& quark, const std::string& source,
                                           int index, const Coordinate& origin);

}  // namespace modqcd

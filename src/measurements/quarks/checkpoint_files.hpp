#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "fields/field.hpp"
#include "solvers/checkpoint.hpp"
#include "tasks/registry.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {

/// What a task learns about its checkpoints when it is made.
struct CheckpointPlan {
  /// The only key of the job that it reads. No result depends on it.
  static constexpr std::string_view key = "checkpoint_seconds";

  /// Notes the disk space of snapshots with up to `bytes` of vectors.
  CheckpointPlan(const Parameter& table, std::size_t bytes, TaskSetup& setup);

  [[nodiscard]] bool is_off() const { return seconds == 0; }

  std::filesystem::path results;
  std::string table_path;         ///< tells the checkpoints of a configuration apart
  std::optional<double> seconds;  ///< between snapshots, if the job says
};

/// The checkpoint of one step, in a folder among the pieces of its configuration. One that cannot
/// be read or written costs a warning, and the step goes on without it.
class CheckpointFiles final : public Checkpoint {
 public:
  /// `links` and `identity` are all that decides the snapshots, including their layout.
  CheckpointFiles(const CheckpointPlan& plan, const TaskContext& context, GaugeField links,
                  std::string identity);

  std::optional<Snapshot> load(const FermionSpace& space) override;
  void offer(const std::function<Snapshot()>& take) override;
  void stop_if_asked() override { context_.stop_if_asked(); }

  /// Removes the checkpoint. Call it when the step is done.
  void remove();

 private:
  struct StoredVector {
    std::int64_t checksum;
    std::int64_t revision;
  };

  [[nodiscard]] std::filesystem::path index() const { return folder_ / "index.h5"; }
  [[nodiscard]] std::filesystem::path file_of(const StoredVector& vector) const;
  [[nodiscard]] const std::string& fingerprint();
  [[nodiscard]] Snapshot read_index();
  [[nodiscard]] FermionBlock read(const StoredVector& vector, const FermionSpace& space) const;
  [[nodiscard]] StoredVector write(const FermionBlock& vector, int revision) const;
  void store(const Snapshot& snapshot);
  void remove_unlisted() const;

  const CheckpointPlan& plan_;
  const TaskContext& context_;
  const comm::Communicator& ranks_;
  GaugeField links_;
  std::string identity_;
  std::string fingerprint_;  ///< of those two, once it has been needed
  std::filesystem::path folder_;
  std::string title_;                 ///< for messages
  std::vector<StoredVector> listed_;  ///< by the index on disk
  Stopwatch unstored_;
  double seconds_of_last_store_ = 0;
};

}  // namespace modqcd

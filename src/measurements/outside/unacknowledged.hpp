#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "io/result_directory.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {

/// The fields of one `send` table that are not yet safe with their receivers. Each has a small file
/// among the job's work in progress, from before it is offered until it has been acknowledged. So
/// whenever the job ends, and however, the next run knows what to send again.
class UnacknowledgedFields {
 public:
  UnacknowledgedFields(const std::filesystem::path& results, std::string measurement);

  /// Puts a step's file on disk, and returns what removes it. Collective.
  [[nodiscard]] std::function<void()> add(const std::string& step, const std::string& field,
                                          const TaskContext& context) const;

  [[nodiscard]] bool has(const Configuration& configuration, const std::string& step) const;
  /// Whether any `send` table, not only this one, has such fields on the configuration.
  [[nodiscard]] bool has_any(const Configuration& configuration) const;

 private:
  [[nodiscard]] std::filesystem::path file(const Configuration& configuration,
                                           const std::string& step) const;

  io::ResultDirectory directory_;
  std::string measurement_;
  mutable bool has_warned_ = false;
};

}  // namespace modqcd

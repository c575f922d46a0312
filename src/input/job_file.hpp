#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/parameter.hpp"
#include "schedule/job.hpp"
#include "tasks/registry.hpp"

/// Turns a job file into tasks. It needs no MPI. Every refusal is an InputError.
namespace modqcd::input {

/// Whether a task may choose a method that takes more memory, to save time.
enum class Memory { ample, scarce };

/// A TOML job, with each KEY=VALUE of `overrides` applied. It reads once, so a pipe works too.
class JobFile {
 public:
  JobFile(const std::filesystem::path& path, std::vector<std::string> overrides);

  /// These two calls read no file other than the job itself.
  [[nodiscard]] RoleTable roles() const;
  [[nodiscard]] bool runs_chains() const;

  [[nodiscard]] Job lower(const TaskRegistry& registry, Memory memory = Memory::ample) const;

 private:
  [[nodiscard]] Parameter tables() const;

  std::filesystem::path path_;
  std::string text_;
  std::vector<std::string> overrides_;
};

/// Reads a job file, and makes and plans its tasks as lower_job does.
Job read_job(const std::filesystem::path& path, const std::vector<std::string>& overrides,
             const TaskRegistry& registry, Memory memory = Memory::ample);

/// Checks a job's tables, makes their tasks and plans them.
Job lower_job(const Parameter& root, const TaskRegistry& registry, Memory memory = Memory::ample);

}  // namespace modqcd::input

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tasks/ensemble.hpp"
#include "tasks/plan.hpp"
#include "tasks/role_table.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {

/// A job that has been read, checked and planned. It says nothing of how it was launched.
struct Job {
  Ensemble ensemble;
  TaskGraph tasks;
  Plan plan;
  RoleTable roles;
  std::filesystem::path directory;

  std::string text;                    ///< as the user wrote it
  std::vector<std::string> overrides;  ///< KEY=VALUE, from the command line
  std::string canonical;               ///< equal for jobs that say the same
  std::vector<std::string> notes;      ///< for the user, once
};

}  // namespace modqcd

#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "comm/streams/stream_options.hpp"
#include "schedule/plan.hpp"
#include "schedule/role_table.hpp"
#include "tasks/ensemble.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {

class OutsideGroups;
struct Generation;
struct JobTables;

enum class Placement {
  by_cost,  ///< each unit goes where the job ends soonest
  by_role   ///< each stays in a group of its role, and costs do not count
};

/// A job that has been read, checked and planned. It says nothing of how it was launched.
struct Job {
  Ensemble ensemble;
  std::shared_ptr<const Generation> generation;  ///< null if the gauge fields are given
  TaskGraph tasks;
  Plan plan;
  RoleTable roles;
  Placement placement = Placement::by_cost;
  comm::StreamOptions streams;
  std::filesystem::path directory;
  double large_result_bytes = 256 << 20;  ///< see TaskDeclaration::has_large_results
  std::shared_ptr<OutsideGroups> outside;

  std::string text;                         ///< as the user wrote it
  std::vector<std::string> overrides;       ///< KEY=VALUE, from the command line
  std::string canonical;                    ///< equal for jobs that say the same
  std::vector<std::string> notes;           ///< for the user, once
  std::set<std::string> warnings;           ///< the same
  std::shared_ptr<const JobTables> tables;  ///< null unless it was read from a job file
};

/// "pion[3] on lat.1000".
std::string step_name(const Job& job, Item step);

/// The roles that its groups must fill.
std::vector<Role> roles_in(const Job& job);

/// Adds the datasets that follow from all steps, by Task::complete. Throws an Error if one holds
/// NaN or an infinity.
void complete_results(const TaskGraph& tasks, const Configuration& configuration, Datasets& file);

/// Adds /job: the text, and the program's version.
void describe_job(const Job& job, Datasets& file);

/// How many steps of one configuration are counted as what. With `chosen`, only those.
std::map<std::string, std::int64_t> count_steps(const Job& job,
                                                const std::vector<bool>& chosen = {});

}  // namespace modqcd

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/slurm/component.hpp"

namespace modqcd::app {

/// All that an sbatch script says.
struct Submission {
  std::string name;                        ///< of the Slurm job and its log
  std::string directory;                   ///< the working directory
  std::vector<std::string> run_arguments;  ///< the job file, and what else every rank is given
  std::vector<Component> components;

  std::string time;          ///< of one allocation, as H:MM:SS; empty for the partition's default
  std::string account;       ///< empty for the user's default
  std::string mpi;           ///< srun's plug-in; empty for the site's default
  int signal_seconds = 120;  ///< from SIGUSR1 to the time limit
  int requeues = 20;
};

/// A heterogeneous job that stops shortly before its time limit and then queues itself again.
std::string sbatch_script(const Submission& submission);

bool is_written_by_plan(const std::filesystem::path& path);

}  // namespace modqcd::app

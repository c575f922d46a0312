#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/slurm/component.hpp"

namespace modqcd::app {

/// All that an sbatch script says.
struct Submission {
  std::string name;  ///< of the Slurm job, its log and its copy of the job
  std::filesystem::path
      directory;  ///< the working directory; this and all other paths are absolute
  std::filesystem::path job_file;
  std::string job_text;
  std::vector<std::string> overrides;  ///< each KEY=VALUE of --set
  std::filesystem::path results;
  std::vector<Component> components;
  bool runs_doctor = false;       ///< in place of the job, on the same ranks
  std::string doctor_time_limit;  ///< as H:MM:SS; empty for the doctor's default

  std::string time;       ///< of one allocation, as H:MM:SS; empty for the partition's default
  std::string account;    ///< empty for the user's default
  std::string mpi;        ///< srun's plug-in, whatever the site says; usually empty
  std::string usual_mpi;  ///< the one to take unless SLURM_MPI_TYPE is set; empty for Slurm's own
  int stripes = 0;        ///< for large results on Lustre; 0 leaves them as they are
  int signal_seconds = 120;  ///< from SIGUSR1 to the time limit
  int requeues = 20;
};

/// A heterogeneous job that stops shortly before its time limit and then queues itself again.
std::string sbatch_script(const Submission& submission);

bool is_written_by_plan(const std::filesystem::path& path);

}  // namespace modqcd::app

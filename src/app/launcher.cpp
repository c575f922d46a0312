#include "app/launcher.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "comm/launch/own_program.hpp"
#include "comm/mpi_library.hpp"

namespace modqcd::app {
namespace {

/// Empty if it is not set.
std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

int count_in(const std::string& name) {
  return std::atoi(variable(name).c_str());
}

/// The parts of /proc/<process>/<file>, or none if it may not be read.
std::vector<std::string> read_proc(const std::string& process, const char* file, char separator) {
  std::ifstream stream(fmt::format("/proc/{}/{}", process, file));
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// A command that a rank's script or program starts inherits the rank's variables.
bool parent_has(const std::string& name) {
  return std::ranges::any_of(
      read_proc(std::to_string(getppid()), "environ", '\0'),
      [&](const std::string& entry) { return entry.starts_with(name + "="); });
}

/// A step within one component of a heterogeneous job has that component's list of nodes.
bool srun_has_several_commands() {
  const int components = count_in("SLURM_HET_SIZE");
  for (int component = 0; component < components; ++component) {
    const std::string nodes = variable(fmt::format("SLURM_JOB_NODELIST_HET_GROUP_{}", component));
    if (nodes == variable("SLURM_JOB_NODELIST")) return false;
  }
  return components > 1;
}

/// MPICH's mpiexec sets no variable that tells, so this reads its command line. On its own node,
/// mpiexec is the parent of the ranks' parent.
bool mpiexec_has_several_commands() {
  constexpr std::string_view label = "PPid:\t";
  for (const std::string& line : read_proc(std::to_string(getppid()), "status", '\n')) {
    if (!line.starts_with(label)) continue;
    return std::ranges::count(read_proc(line.substr(label.size()), "cmdline", '\0'), ":") > 0;
  }
  return false;
}

}  // namespace

void check_launcher() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (variable(name).empty()) continue;
    if (count_in(name) <= 1 || comm::ranks_in_launch() > 1) return;
    throw InputError(fmt::format(
        "the launcher started {} ranks ({}), but MPI sees only this one. Use the mpirun of the MPI "
        "that modqcd was built with, or srun --mpi=pmix for Open MPI and srun --mpi=pmi2 for MPICH",
        count_in(name), name));
  }
}

bool is_rank_beside_other_commands() {
  // Open MPI finds its launcher through PMIx, and MPICH through PMI.
  const bool is_open_mpi = comm::library_version().starts_with("Open MPI");
  const std::string rank = is_open_mpi ? "PMIX_RANK" : "PMI_RANK";
  if (variable(rank).empty() || parent_has(rank)) return false;
  if (!variable("OMPI_NUM_APP_CTX").empty()) return count_in("OMPI_NUM_APP_CTX") > 1;
  if (!variable("MPI_LOCALNRANKS").empty()) return mpiexec_has_several_commands();
  return srun_has_several_commands();
}

}  // namespace modqcd::app

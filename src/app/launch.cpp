#include "app/launch.hpp"

#include <cstdlib>

#include "comm/launch/own_program.hpp"

namespace modqcd::app {
namespace {

/// Under another MPI's launcher, or Slurm's wrong plug-in, every rank believes that it is alone.
void check_launcher() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* value = std::getenv(variable);
    if (value == nullptr) continue;
    if (comm::ranks_in_launch() > 1 || std::atoi(value) <= 1) return;
    throw InputError(std::string("the launcher started ") + value + " ranks (" + variable +
                     "), but MPI sees only this one. Use the mpirun of the MPI that modqcd was "
                     "built with, or srun --mpi=pmix for Open MPI and srun --mpi=pmi2 for MPICH");
  }
}

}  // namespace

ExitStatus run_on_all_ranks(
    const std::function<ExitStatus(const comm::Communicator& world)>& program) {
  return static_cast<ExitStatus>(comm::run_parallel([&](const comm::Communicator& world) {
    world.agree(check_launcher);  // also meets refuse_on_all_ranks
    return program(world);
  }));
}

ExitStatus refuse_on_all_ranks(const std::string& message) {
  return static_cast<ExitStatus>(comm::run_parallel([&](const comm::Communicator& world) {
    world.agree([&] { throw InputError(message); });
    return ExitStatus::bad_input;
  }));
}

}  // namespace modqcd::app

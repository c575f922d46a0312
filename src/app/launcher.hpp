#pragma once

/// What mpirun, mpiexec or srun tells a process about its launch, without MPI.
namespace modqcd::app {

/// Under another MPI's launcher, or Slurm's wrong plug-in, every rank believes that it is alone.
/// Throws an InputError for that. MPI must be running.
void check_launcher();

/// Whether this very process is a rank of a launch with several command lines, "A : B", and can
/// reach the other ranks through MPI. In doubt it is false, since starting MPI can fail or hang.
bool is_rank_beside_other_commands();

}  // namespace modqcd::app

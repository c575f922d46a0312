#pragma once

/// What mpirun, mpiexec or srun tells a process about its launch, without MPI.
namespace modqcd::app {

/// Under another MPI's launcher, or Slurm's wrong plug-in, every rank believes that it is alone.
/// Throws an InputError for that. MPI must be running.
void check_launcher();

/// Whether this process is a rank of a launch with several command lines, "A : B", and can reach
/// the others through MPI. In doubt it returns false, since starting MPI can fail or hang.
bool is_rank_beside_other_commands();

}  // namespace modqcd::app

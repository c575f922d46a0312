#pragma once

// For use within a host code, which starts and ends MPI itself.

#include <mpi.h>

#include <functional>

#include "comm/communicator.hpp"

namespace modqcd::comm {

/// A duplicate of the host's communicator, on which an MPI error ends the job. Throws an InputError
/// if MPI is not running or the communicator is unfit. Collective.
Communicator borrow(MPI_Comm hosts);

/// A duplicate that the host owns. Collective.
MPI_Comm lend(const Communicator& ranks);

/// Fortran's integer handles are also how other languages pass a communicator. Without MPI
/// running, each is MPI_COMM_NULL.
MPI_Comm from_fortran(MPI_Fint handle);
MPI_Fint to_fortran(MPI_Comm communicator);

/// Runs `action` when the host calls MPI_Finalize, while MPI still works. Later ones run first.
void at_mpi_finalize(std::function<void()> action);

}  // namespace modqcd::comm

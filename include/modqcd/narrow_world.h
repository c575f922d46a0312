/* For a host that cannot be given a communicator, such as Grid. After
 *
 *   modqcd_narrow_world(session.communicator());
 *
 * MPI_COMM_WORLD stands for that group in the calls below, in all of the host's code and libraries.
 * They are those by which a code makes its own communicators; other calls still mean the whole
 * launch. This header defines them, through MPI's profiling interface, so include it in exactly one
 * source file of the executable. C99 or C++. */

#ifndef MODQCD_NARROW_WORLD_H
#define MODQCD_NARROW_WORLD_H

#include <mpi.h>

/* NOLINTBEGIN(misc-definitions-in-headers,readability-identifier-naming): MPI's own names */

static MPI_Comm modqcd_narrow_group;
static int modqcd_is_narrow;

/* MPI_COMM_WORLD itself undoes it. */
static inline void modqcd_narrow_world(MPI_Comm group) {
  modqcd_narrow_group = group;
  modqcd_is_narrow = 1;
}

static inline MPI_Comm modqcd_narrowed(MPI_Comm comm) {
  return modqcd_is_narrow != 0 && comm == MPI_COMM_WORLD ? modqcd_narrow_group : comm;
}

int MPI_Comm_rank(MPI_Comm comm, int* rank) {
  return PMPI_Comm_rank(modqcd_narrowed(comm), rank);
}

int MPI_Comm_size(MPI_Comm comm, int* size) {
  return PMPI_Comm_size(modqcd_narrowed(comm), size);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* newcomm) {
  return PMPI_Comm_dup(modqcd_narrowed(comm), newcomm);
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* newcomm) {
  return PMPI_Comm_split(modqcd_narrowed(comm), color, key, newcomm);
}

int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm* newcomm) {
  return PMPI_Comm_split_type(modqcd_narrowed(comm), split_type, key, info, newcomm);
}

int MPI_Barrier(MPI_Comm comm) {
  return PMPI_Barrier(modqcd_narrowed(comm));
}

/* NOLINTEND(misc-definitions-in-headers,readability-identifier-naming) */

#endif

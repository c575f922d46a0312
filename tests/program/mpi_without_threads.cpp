// Linked into a program, this makes its MPI look like a build without full thread support.

#include <mpi.h>

// NOLINTNEXTLINE(readability-identifier-naming): MPI's own name
int MPI_Init_thread(int* argc, char*** argv, int /*required*/, int* provided) {
  return PMPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, provided);
}

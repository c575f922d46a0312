/* Calls the solver on unit links and a point source, and prints the pion correlator. The ranks
 * share out the time slices.
 *
 *   cc solve.c $(pkg-config --cflags --libs modqcd) -o solve && mpirun -n 2 ./solve */

#include <modqcd/modqcd.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { L = 4, T = 8 };

static void check(int status) {
  if (status == MODQCD_OK) return;
  fprintf(stderr, "%s\n", modqcd_last_error());
  MPI_Abort(MPI_COMM_WORLD, status);
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int first_slice = T * rank / ranks;
  const int slices = T * (rank + 1) / ranks - first_slice;
  const modqcd_layout layout = {
      .lattice = {L, L, L, T}, .origin = {0, 0, 0, first_slice}, .extents = {L, L, L, slices}};
  const size_t sites = modqcd_local_sites(&layout);

  double(*links)[4][3][3][2] = calloc(sites, sizeof *links);
  for (size_t site = 0; site < sites; ++site) {
    for (int mu = 0; mu < 4; ++mu) {
      for (int a = 0; a < 3; ++a) links[site][mu][a][a][0] = 1;
    }
  }
  const modqcd_action action = modqcd_moebius(0.3, 1.0, 4, 1, 0);
  modqcd_solver* solver;
  check(modqcd_solver_create(MPI_COMM_WORLD, &layout, MODQCD_FLOAT64, links, sites * sizeof *links,
                             &action, NULL, &solver));

  const modqcd_type fermion = {.kind = MODQCD_FERMION, .element = MODQCD_FLOAT64};
  double(*source)[24] = calloc(sites, sizeof *source);
  double(*quark)[24] = calloc(sites, sizeof *quark);
  double pion[T] = {0};
  for (int column = 0; column < 12; ++column) {
    if (rank == 0) source[0][2 * column] = 1;
    check(modqcd_solve(solver, fermion, source, quark, sites * sizeof *quark, NULL));
    if (rank == 0) source[0][2 * column] = 0;
    for (size_t site = 0; site < sites; ++site) {
      for (int i = 0; i < 24; ++i)
        pion[first_slice + site / (L * L * L)] += quark[site][i] * quark[site][i];
    }
  }

  MPI_Allreduce(MPI_IN_PLACE, pion, T, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("pion free");
    for (int t = 0; t < T; ++t) printf(" %.12e", pion[t]);
    printf("\n");
  }

  modqcd_solver_free(solver);
  free(links);
  free(source);
  free(quark);
  MPI_Finalize();
  return 0;
}

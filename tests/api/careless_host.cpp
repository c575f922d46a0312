// Group 0 waits for fields. Group 1 goes to MPI_Finalize without finishing its session.

#include <mpi.h>

#include <modqcd/modqcd.hpp>
#include <string_view>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    modqcd::api::Session session(MPI_COMM_WORLD, rank);
    if (rank == 0 && session.wait_for_offer()) return 1;
    if (rank == 1 && std::string_view(argv[1]) == "throws") throw std::runtime_error("gave up");
    MPI_Finalize();
  } catch (const std::runtime_error&) {
    MPI_Finalize();
  }
}

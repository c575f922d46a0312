#include <modqcd/narrow_world.h>

#include "host_support.hpp"

namespace modqcd::api {
namespace {

int size_of(MPI_Comm communicator) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return size;
}

TEST(NarrowWorld, AHostThatKnowsOnlyTheWorldStaysInItsGroup) {
  const int launch_rank = rank_in();
  Session session(MPI_COMM_WORLD, launch_rank == 0 ? 0 : 1);
  if (launch_rank == 0) return;  // and takes part in none of this

  modqcd_narrow_world(session.communicator());
  EXPECT_EQ(rank_in(MPI_COMM_WORLD), launch_rank - 1);
  EXPECT_EQ(size_of(MPI_COMM_WORLD), 3);
  EXPECT_EQ(size_of(MPI_COMM_SELF), 1);
  MPI_Barrier(MPI_COMM_WORLD);

  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &part);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  for (MPI_Comm made : {copy, part, node}) {
    EXPECT_EQ(size_of(made), 3);
    MPI_Comm_free(&made);
  }

  modqcd_narrow_world(MPI_COMM_WORLD);
  EXPECT_EQ(rank_in(MPI_COMM_WORLD), launch_rank);
}

}  // namespace
}  // namespace modqcd::api

// Takes propagators from modqcd's solver groups, and prints the pion correlator of each.
//
//   mpirun -n 2 modqcd run send.toml : -n 2 build/contract

#include <mpi.h>

#include <complex>
#include <cstdio>
#include <modqcd/modqcd.hpp>
#include <vector>

namespace mq = modqcd::api;

namespace {

/// The sum of |S|^2 over each time slice of the lattice.
std::vector<double> pion(const std::vector<std::complex<double>>& propagator,
                         const mq::Layout& layout, MPI_Comm group) {
  std::vector<double> correlator(layout.lattice[3]);
  for (std::size_t i = 0; i < propagator.size(); ++i) {
    const std::size_t t = layout.origin[3] + i * layout.extents[3] / propagator.size();
    correlator[t] += std::norm(propagator[i]);
  }
  MPI_Allreduce(MPI_IN_PLACE, correlator.data(), layout.lattice[3], MPI_DOUBLE, MPI_SUM, group);
  return correlator;
}

}  // namespace

int main(int argc, char** argv) {
  int threads = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threads);
  mq::Session session(MPI_COMM_WORLD, 9);
  int rank = 0;
  MPI_Comm_rank(session.communicator(), &rank);

  while (const auto offer = session.wait_for_offer()) {
    const mq::Layout layout = session.split(offer->lattice);
    std::vector<std::complex<double>> propagator(144 * layout.local_sites());
    session.receive(*offer, mq::RecordType::propagator(), layout, propagator);

    const std::vector<double> correlator = pion(propagator, layout, session.communicator());
    if (rank != 0) continue;
    std::printf("pion %s", offer->field.name.c_str());
    for (const double value : correlator) std::printf(" %.12e", value);
    std::printf("\n");
  }

  session.finish();
  MPI_Finalize();
}

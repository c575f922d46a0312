// Makes the propagators of a job. modqcd's own solver stands where yours would.
//
//   mpirun -n 1 modqcd run receive.toml : -n 2 build/produce

#include <mpi.h>

#include <complex>
#include <modqcd/modqcd.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace mq = modqcd::api;

namespace {

mq::Action action_from(const std::string& metadata) {
  const std::string key = "metadata = \"";
  mq::Action action;
  std::istringstream(metadata.substr(metadata.find(key) + key.size())) >> action.mass >>
      action.m5 >> action.ls;
  return action;
}

}  // namespace

int main(int argc, char** argv) {
  int threads = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threads);
  mq::Session session(MPI_COMM_WORLD, 9);

  // Each request is the links and then the source, from the same group.
  while (const auto request = session.wait_for_offer()) {
    const mq::Layout layout = session.split(request->lattice);
    std::vector<std::complex<double>> links(36 * layout.local_sites());
    std::vector<std::complex<double>> field(144 * layout.local_sites());
    session.receive(*request, mq::RecordType::gauge(), layout, links);
    const mq::Offer source =
        session.receive_next({{request->from}}, mq::RecordType::propagator(), layout, field);

    mq::Solver solver(session.communicator(), layout, mq::Element::float64, links,
                      action_from(source.field.metadata));
    solver.solve(mq::RecordType::propagator(), field, field);

    session.send({source.from}, {source.field.name, mq::RecordType::propagator()}, layout, field);
  }

  session.finish();
  MPI_Finalize();
}

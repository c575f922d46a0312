#include "comm/launch/host_code.hpp"

#include <memory>
#include <utility>

#include "base/errors.hpp"
#include "comm/launch/shutdown.hpp"
#include "comm/mpi_handles.hpp"

namespace modqcd::comm {
namespace {

int run_action(MPI_Comm /*self*/, int /*key*/, void* value, void* /*extra*/) {
  const std::unique_ptr<std::function<void()>> action(static_cast<std::function<void()>*>(value));
  try {
    (*action)();
  } catch (const std::exception& error) {
    print_and_abort(Failure::from(error));
  }
  return MPI_SUCCESS;
}

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

}  // namespace

Communicator borrow(MPI_Comm hosts) {
  if (!mpi_is_running()) {
    throw InputError(
        "MPI is not running; call MPI_Init_thread first, of the MPI that libmodqcd was built with");
  }
  if (hosts == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  int is_inter = 0;
  MPI_Comm_test_inter(hosts, &is_inter);
  if (is_inter != 0) throw InputError("the communicator is an intercommunicator");
  Communicator copy = duplicate(hosts);
  MPI_Comm_set_errhandler(native(copy), MPI_ERRORS_ARE_FATAL);
  return copy;
}

MPI_Comm lend(const Communicator& ranks) {
  MPI_Comm copy = MPI_COMM_NULL;
  Requests requests;
  MPI_Comm_idup(native(ranks), &copy, requests.add());
  requests.wait();
  return copy;
}

MPI_Comm from_fortran(MPI_Fint handle) {
  return mpi_is_running() ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
}

MPI_Fint to_fortran(MPI_Comm communicator) {
  return MPI_Comm_c2f(communicator);
}

void at_mpi_finalize(std::function<void()> action) {
  // MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, run_action, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, new std::function<void()>(std::move(action)));
  MPI_Comm_free_keyval(&key);
}

}  // namespace modqcd::comm

#pragma once

// Owning wrappers of MPI's handles. Only this layer, and hosts that bring their own MPI, include
// it.

#include <mpi.h>

#include <cstddef>
#include <span>
#include <vector>

#include "comm/communicator.hpp"

namespace modqcd::comm {

/// Owns an intra- or intercommunicator.
struct Communicator::State {
  explicit State(MPI_Comm owned);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  MPI_Comm handle;
  int rank = 0;
  int size = 0;
};

inline MPI_Comm native(const Communicator& communicator) {
  return communicator.state().handle;
}

/// Takes ownership.
Communicator adopt(MPI_Comm owned);

/// The same ranks, with traffic of their own. Collective.
Communicator duplicate(MPI_Comm original);

/// MPI counts in int. Throws if `count` does not fit.
int mpi_count(std::size_t count);

/// Operations under way. Waiting backs off, where MPI's own would spin.
class Requests {
 public:
  /// Where a non-blocking call puts its request.
  MPI_Request* add() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

  /// These two take any size, if both ends give the same.
  void send(std::span<const std::byte> bytes, int rank, int tag, MPI_Comm communicator);
  void receive(std::span<std::byte> bytes, int rank, int tag, MPI_Comm communicator);

  bool test();
  void wait();

 private:
  std::vector<MPI_Request> requests_;
};

/// Calls `visit` on consecutive pieces of `bytes` that are small enough for one MPI call.
template <class Byte, class Visitor>
void for_each_piece(std::span<Byte> bytes, Visitor visit) {
  constexpr std::size_t largest_piece = std::size_t{1} << 30;
  while (!bytes.empty()) {
    const std::size_t size = bytes.size() < largest_piece ? bytes.size() : largest_piece;
    visit(bytes.data(), static_cast<int>(size));
    bytes = bytes.subspan(size);
  }
}

}  // namespace modqcd::comm

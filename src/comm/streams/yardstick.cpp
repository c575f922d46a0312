#include "comm/streams/yardstick.hpp"

#include <algorithm>

#include "comm/mpi_handles.hpp"

namespace modqcd::comm {

void copy_by_raw_mpi(const Communicator& ranks, int from, int to, std::span<std::byte> buffer) {
  constexpr std::size_t message_bytes = std::size_t{4} << 20;
  for (std::size_t start = 0; start < buffer.size(); start += message_bytes) {
    const int size = mpi_count(std::min(message_bytes, buffer.size() - start));
    if (ranks.rank() == from) MPI_Send(&buffer[start], size, MPI_BYTE, to, 0, native(ranks));
    if (ranks.rank() == to) {
      MPI_Recv(&buffer[start], size, MPI_BYTE, from, 0, native(ranks), MPI_STATUS_IGNORE);
    }
  }
}

}  // namespace modqcd::comm

#include "fields/five_dim/face_exchange.hpp"

#include <algorithm>
#include <vector>

#include "comm/mpi_library.hpp"
#include "fields/back_end/gpu_vendor.hpp"
#include "fields/back_end/kokkos_compat.hpp"
#include "fields/parallel.hpp"

namespace modqcd {
namespace {

using PinnedBytes = Kokkos::View<char*, vendor::PinnedSpace>;

auto device_bytes(const DeviceBuffer& buffer) {
  return Kokkos::View<char*, MemorySpace, Kokkos::MemoryUnmanaged>(buffer.data<char>(),
                                                                   buffer.bytes());
}

/// Passes a pattern round the group, from device memory to device memory.
bool device_transfers_work(const comm::Communicator& group) {
  const auto queries = vendor::mpi_queries();
  if (group.any(std::none_of(queries.begin(), queries.end(), comm::library_affirms))) return false;
  constexpr std::size_t count = 1 << 16;  // too many for MPI to send them eagerly
  const int previous = (group.rank() + group.size() - 1) % group.size();
  std::vector<int> pattern(count, group.rank() + 1);
  const auto sent = DeviceBuffer::copy_of<int>("MPI trial", pattern);
  const auto received = DeviceBuffer::copy_of<int>("MPI trial", pattern);
  const comm::NeighbourTransfer transfer{(group.rank() + 1) % group.size(),
                                         {sent.data<std::byte>(), sent.bytes()},
                                         previous,
                                         {received.data<std::byte>(), received.bytes()}};
  group.start_exchange({&transfer, 1}).wait();
  received.copy_to_host(pattern.data());
  return !group.any(pattern != std::vector<int>(count, previous + 1));
}

}  // namespace

struct FaceExchange::State {
  comm::Communicator group;
  DeviceBuffer outgoing;
  DeviceBuffer incoming;
  bool is_staged = runs_on_gpu && !device_transfers_work(group);
  PinnedBytes staged_outgoing{};
  PinnedBytes staged_incoming{};
  ExecutionSpace copier = compat::concurrent_queue();
  std::vector<comm::NeighbourTransfer> transfers{};
};

FaceExchange::FaceExchange(const Checkerboard& board, std::size_t bytes_per_site) {
  const Lattice& lattice = board.lattice();
  const std::size_t bytes = bytes_per_site * board.halo_sites();
  state_ = std::make_unique<State>(State{lattice.communicator, {"halo", bytes}, {"halo", bytes}});

  auto* outgoing = state_->outgoing.data<std::byte>();
  auto* incoming = state_->incoming.data<std::byte>();
  if (state_->is_staged) {
    state_->staged_outgoing = allocate<PinnedBytes>("staged halo", bytes);
    state_->staged_incoming = allocate<PinnedBytes>("staged halo", bytes);
    outgoing = reinterpret_cast<std::byte*>(state_->staged_outgoing.data());
    incoming = reinterpret_cast<std::byte*>(state_->staged_incoming.data());
  }
  for (const Face& face : board.faces()) {
    const std::size_t offset = bytes_per_site * face.first;
    const std::size_t size = bytes_per_site * face.sites;
    const int mu = direction_of(face.hop);
    state_->transfers.push_back({lattice.neighbour_rank(mu, -step_of(face.hop)),
                                 {outgoing + offset, size},
                                 lattice.neighbour_rank(mu, step_of(face.hop)),
                                 {incoming + offset, size}});
  }
}

FaceExchange::~FaceExchange() = default;

void* FaceExchange::outgoing() const {
  return state_->outgoing.data<void>();
}
void* FaceExchange::incoming() const {
  return state_->incoming.data<void>();
}

void FaceExchange::exchange_during(const std::function<void(int, int)>& work) {
  const State& state = *state_;
  ExecutionSpace().fence();
  if (!runs_on_gpu) {
    // CPU kernels block, and MPI moves large messages only while it is being called.
    constexpr int pieces = 4;
    auto pending = state.group.start_exchange(state.transfers);
    for (int piece = 0; piece < pieces; ++piece) {
      pending.test();
      work(piece, pieces);
    }
    pending.wait();
    return;
  }

  work(0, 1);
  if (state.is_staged) {
    Kokkos::deep_copy(state.copier, state.staged_outgoing, device_bytes(state.outgoing));
    state.copier.fence();
  }
  state.group.start_exchange(state.transfers).wait();
  if (state.is_staged) {
    Kokkos::deep_copy(state.copier, device_bytes(state.incoming), state.staged_incoming);
    state.copier.fence();
  }
}

}  // namespace modqcd

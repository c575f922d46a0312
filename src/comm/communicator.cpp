#include "comm/communicator.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "comm/failure.hpp"
#include "comm/mpi_handles.hpp"

namespace modqcd::comm {
namespace {

template <class T>
void reduce(const Communicator& ranks, std::span<T> values, MPI_Datatype type, MPI_Op operation) {
  if (ranks.size() == 1) return;
  Requests requests;
  MPI_Iallreduce(MPI_IN_PLACE, values.data(), mpi_count(values.size()), type, operation,
                 native(ranks), requests.add());
  requests.wait();
}

template <class T>
T reduced(const Communicator& ranks, T value, MPI_Datatype type, MPI_Op operation) {
  reduce(ranks, std::span(&value, 1), type, operation);
  return value;
}

}  // namespace

struct PendingExchange::State {
  Requests requests;
};

PendingExchange::PendingExchange(std::unique_ptr<State> state) : state_(std::move(state)) {}
PendingExchange::PendingExchange(PendingExchange&&) noexcept = default;
PendingExchange& PendingExchange::operator=(PendingExchange&&) noexcept = default;
PendingExchange::~PendingExchange() = default;

bool PendingExchange::test() {
  return state_->requests.test();
}

void PendingExchange::wait() {
  state_->requests.wait();
}

Communicator::Communicator(std::shared_ptr<State> state) : state_(std::move(state)) {}

int Communicator::rank() const {
  return state_->rank;
}

int Communicator::size() const {
  return state_->size;
}

void Communicator::barrier() const {
  if (size() == 1) return;
  Requests requests;
  MPI_Ibarrier(state_->handle, requests.add());
  requests.wait();
}

void Communicator::sum(std::span<double> values) const {
  reduce(*this, values, MPI_DOUBLE, MPI_SUM);
}

double Communicator::sum(double value) const {
  return reduced(*this, value, MPI_DOUBLE, MPI_SUM);
}

double Communicator::max(double value) const {
  // MPI_MAX may keep or drop a NaN depending on the order of the operands, and so on the rank.
  const bool is_nan = std::isnan(value);
  std::array values{is_nan ? 0.0 : value, is_nan ? 1.0 : 0.0};
  reduce(*this, std::span<double>(values), MPI_DOUBLE, MPI_MAX);
  return values[1] > 0 ? std::numeric_limits<double>::quiet_NaN() : values[0];
}

bool Communicator::any(bool value) const {
  return reduced(*this, value ? 1 : 0, MPI_INT, MPI_MAX) != 0;
}

std::uint64_t Communicator::bitwise_xor(std::uint64_t value) const {
  return reduced(*this, value, MPI_UINT64_T, MPI_BXOR);
}

std::uint64_t Communicator::wrapping_sum(std::uint64_t value) const {
  return reduced(*this, value, MPI_UINT64_T, MPI_SUM);
}

void Communicator::broadcast(std::span<std::byte> bytes, int root) const {
  if (size() == 1) return;
  Requests requests;
  for_each_piece(bytes, [&](std::byte* data, int count) {
    MPI_Ibcast(data, count, MPI_BYTE, root, state_->handle, requests.add());
  });
  requests.wait();
}

std::string Communicator::broadcast_text(std::string text, int root) const {
  std::uint64_t length = text.size();
  broadcast(std::as_writable_bytes(std::span(&length, 1)), root);
  text.resize(length);
  broadcast(std::as_writable_bytes(std::span(text)), root);
  return text;
}

std::vector<std::string> Communicator::all_gather_text(const std::string& text) const {
  const int length = mpi_count(text.size());
  std::vector<int> lengths(size());
  Requests requests;
  MPI_Iallgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, state_->handle, requests.add());
  requests.wait();

  std::string all(mpi_count(std::accumulate(lengths.begin(), lengths.end(), std::size_t{0})), '\0');
  std::vector<int> starts(size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  MPI_Iallgatherv(text.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(),
                  MPI_BYTE, state_->handle, requests.add());
  requests.wait();

  std::vector<std::string> texts(size());
  for (int rank = 0; rank < size(); ++rank) texts[rank] = all.substr(starts[rank], lengths[rank]);
  return texts;
}

void Communicator::agree(const std::function<void()>& step) const {
  if (size() == 1) return step();
  std::optional<Failure> failure;
  try {
    step();
  } catch (const std::exception& error) {
    failure = Failure::from(error);
  }
  const int first_failed = reduced(*this, failure ? rank() : size(), MPI_INT, MPI_MIN);
  if (first_failed == size()) return;
  Failure::decode(broadcast_text(failure ? failure->encode() : "", first_failed)).raise();
}

PendingExchange Communicator::start_exchange(std::span<const NeighbourTransfer> transfers) const {
  auto pending = std::make_unique<PendingExchange::State>();
  int tag = 0;
  for (const NeighbourTransfer& transfer : transfers) {
    pending->requests.receive(transfer.incoming, transfer.receive_from, tag++, state_->handle);
  }
  tag = 0;
  for (const NeighbourTransfer& transfer : transfers) {
    pending->requests.send(transfer.outgoing, transfer.send_to, tag++, state_->handle);
  }
  return PendingExchange(std::move(pending));
}

}  // namespace modqcd::comm

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace modqcd::comm {

/// One message to and one from a neighbouring rank. Transfers pair up by their place in the list.
struct NeighbourTransfer {
  int send_to = 0;
  std::span<const std::byte> outgoing;
  int receive_from = 0;
  std::span<std::byte> incoming;
};

/// Transfers under way. Their buffers must live until wait() returns.
class PendingExchange {
 public:
  struct State;
  explicit PendingExchange(std::unique_ptr<State> state);
  PendingExchange(PendingExchange&&) noexcept;
  PendingExchange& operator=(PendingExchange&&) noexcept;
  ~PendingExchange();

  /// Lets MPI make progress, and says whether all has arrived.
  bool test();
  void wait();

 private:
  std::unique_ptr<State> state_;
};

/// The ranks of one group. Copies are cheap and share the group. Every call but rank() and size()
/// is collective: all ranks must make it, and all get the same bits.
class Communicator {
 public:
  struct State;
  explicit Communicator(std::shared_ptr<State> state);

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;
  [[nodiscard]] bool is_leader() const { return rank() == 0; }

  void barrier() const;
  void sum(std::span<double> values) const;
  [[nodiscard]] double sum(double value) const;
  /// NaN if any rank gives NaN.
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] bool any(bool value) const;
  [[nodiscard]] std::uint64_t bitwise_xor(std::uint64_t value) const;
  /// The sum over the ranks, modulo 2^64.
  [[nodiscard]] std::uint64_t wrapping_sum(std::uint64_t value) const;
  void broadcast(std::span<std::byte> bytes, int root = 0) const;

  /// Gives every rank the text of the rank `root`. It may hold any bytes, and have any length.
  [[nodiscard]] std::string broadcast_text(std::string text, int root = 0) const;
  /// Gives every rank the texts of all ranks, in their order.
  [[nodiscard]] std::vector<std::string> all_gather_text(const std::string& text) const;

  /// Runs `step`, which must not communicate. If it throws on any rank, every rank throws an Error
  /// with the message and status of the lowest such rank: an InputError for bad input.
  void agree(const std::function<void()>& step) const;

  [[nodiscard]] PendingExchange start_exchange(std::span<const NeighbourTransfer> transfers) const;

  /// For this layer's own use; see mpi_handles.hpp.
  [[nodiscard]] const State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace modqcd::comm

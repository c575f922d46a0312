#pragma once

#include <mpi.h>

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace modqcd::comm {

/// Outgoing messages. It keeps each buffer until MPI has finished with it.
class SendQueue {
 public:
  SendQueue() = default;
  SendQueue(const SendQueue&) = delete;
  SendQueue& operator=(const SendQueue&) = delete;
  ~SendQueue();

  void post(std::string message, int rank, int tag, MPI_Comm communicator);
  /// The same, but the message counts as gone only when its receiver has begun to take it.
  void post_synchronous(std::string message, int rank, int tag, MPI_Comm communicator);

  /// The oldest message's buffer, for reuse, if that message has gone.
  std::optional<std::string> reclaim();

  /// Forgets the messages that have gone, and says whether that is all of them.
  bool flush();

  [[nodiscard]] std::size_t size() const { return pending_.size(); }

  /// A buffer that MPI is using.
  struct Pending {
    std::string bytes;
    int rank = 0;
    MPI_Request request = MPI_REQUEST_NULL;
  };

 private:
  std::deque<Pending> pending_;
};

/// A message that MPI has reserved for the holder, who has yet to receive it.
struct MatchedMessage {
  MPI_Message handle = MPI_MESSAGE_NULL;
  int rank = 0;
  int size = 0;
};

/// The oldest message with this tag from any rank, if one has come. Never blocks.
std::optional<MatchedMessage> match_any(MPI_Comm communicator, int tag);

/// Messages of any size with one tag. Each rank's come in the order of sending.
class ReceiveQueue {
 public:
  struct Message {
    int rank = 0;
    std::string bytes;
  };

  using Matcher = std::function<std::optional<MatchedMessage>()>;

  /// From any rank.
  ReceiveQueue(MPI_Comm communicator, int tag);
  explicit ReceiveQueue(Matcher match_next) : match_next_(std::move(match_next)) {}
  ReceiveQueue(const ReceiveQueue&) = delete;
  ReceiveQueue& operator=(const ReceiveQueue&) = delete;
  ~ReceiveQueue();

  /// Never blocks.
  std::optional<Message> poll();

  /// Gives a message's buffer back, to spare the next one an allocation.
  void recycle(std::string buffer) { spare_ = std::move(buffer); }

 private:
  bool start_next();

  Matcher match_next_;
  std::deque<SendQueue::Pending> pending_;
  std::string spare_;
};

}  // namespace modqcd::comm

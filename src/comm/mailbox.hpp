#pragma once

#include <memory>
#include <optional>
#include <string>

#include "comm/groups.hpp"

namespace modqcd::comm {

struct ControlMessage {
  GroupIndex from = 0;
  std::string text;  ///< any bytes
};

/// Small messages between the leaders of groups; a leader may write to itself. One sender's
/// messages arrive in order. Several threads may use a mailbox, if MPI allows threads.
/// A message beyond a few kilobytes travels only while both ends call MPI now and then.
class Mailbox {
 public:
  /// Collective over the world. Each mailbox has its own traffic.
  explicit Mailbox(const Groups& groups);
  Mailbox(Mailbox&&) noexcept;
  Mailbox& operator=(Mailbox&&) noexcept;
  ~Mailbox();

  /// Leaders only. Never blocks.
  void send(GroupIndex to, std::string text);
  /// Leaders only. Never blocks.
  std::optional<ControlMessage> poll();
  /// Leaders only. Sleeps until a message comes.
  ControlMessage receive();

  /// Waits until every leader has closed, and drops what was not read. Does nothing on other ranks.
  void close();

 private:
  struct State;
  State& leader_state();

  std::unique_ptr<State> state_;
};

}  // namespace modqcd::comm

#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "comm/awake_timer.hpp"
#include "comm/backoff.hpp"
#include "comm/streams/stream_context.hpp"

namespace modqcd::comm {

/// Paces a wait for other groups. When it gets long it says whom it awaits, keeps the deadline and
/// looks for a standstill.
class WatchedWait {
 public:
  /// `note` describes the wait as it stands. One whose reason is `none` is sure to end.
  WatchedWait(StreamContext& context, std::function<WaitNote()> note);
  WatchedWait(const WatchedWait&) = delete;
  WatchedWait& operator=(const WatchedWait&) = delete;
  ~WatchedWait();

  /// Call after a poll that found nothing. Throws an Error at the deadline or at a standstill, but
  /// for one that leaves nothing undelivered: a wait for any field then returns false.
  bool keep_waiting();
  /// Call after a poll that made progress.
  void restart();
  /// Another thread has made progress: puts off the deadline, but goes on sleeping.
  void note_progress();

 private:
  std::optional<double> current_deadline();
  void report();
  bool may_still_end();

  StreamContext& context_;
  std::function<WaitNote()> note_;
  Backoff backoff_;
  AwakeTimer timer_;
  double waited_ = 0;
  std::size_t unacknowledged_ = 0;  ///< at the last poll
  double next_check_ = 0;
  double next_report_;
  int exceptions_at_start_;
};

}  // namespace modqcd::comm

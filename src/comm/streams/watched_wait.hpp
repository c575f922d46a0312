#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "comm/awake_timer.hpp"
#include "comm/backoff.hpp"
#include "comm/streams/stream_context.hpp"

namespace modqcd::comm {

/// Paces a wait for other groups. If the wait gets long, this logs whom it awaits, enforces the
/// deadline and looks for a standstill, which is a deadlock among groups.
class WatchedWait {
 public:
  /// `note` describes the wait as it stands. One whose reason is `none` is sure to end.
  WatchedWait(StreamContext& context, std::function<WaitNote()> note);
  WatchedWait(const WatchedWait&) = delete;
  WatchedWait& operator=(const WatchedWait&) = delete;
  ~WatchedWait();

  /// Call after a poll that found nothing. Throws an Error at the deadline or at a standstill. But
  /// if a standstill leaves no field undelivered, a wait for any field returns false instead.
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

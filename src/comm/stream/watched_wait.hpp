#pragma once

#include <functional>
#include <string>

#include "base/stopwatch.hpp"
#include "comm/backoff.hpp"
#include "comm/streams.hpp"

namespace modqcd::comm {

/// Paces a wait for another group, says whom it awaits when it gets long, and keeps the deadline.
class WatchedWait {
 public:
  /// `awaited` completes "has waited 600 s for ".
  WatchedWait(const Groups& groups, const StreamOptions& options,
              std::function<std::string()> awaited);

  /// Call after each poll that did not end the wait. Throws an Error at the deadline.
  void after_poll(bool made_progress);

 private:
  const Groups& groups_;
  const StreamOptions& options_;
  std::function<std::string()> awaited_;
  Backoff backoff_;
  Stopwatch since_progress_;
  double next_report_;
};

}  // namespace modqcd::comm

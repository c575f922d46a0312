#pragma once

#include <functional>

#include "base/stopwatch.hpp"

namespace modqcd::comm {

/// Paces a polling loop. A short wait spins, for latency. A longer one sleeps for a small fraction
/// of the time that has passed, so that it ends a few per cent late at most and costs no core.
class Backoff {
 public:
  /// A background thread shares its core with computation, and so hardly spins.
  enum class Thread { foreground, background };

  explicit Backoff(Thread thread = Thread::foreground) : thread_(thread) {}

  /// Call after a poll that found nothing.
  void pause();
  /// Call after a poll that made progress.
  void reset() { waited_ = {}; }

 private:
  Thread thread_;
  Stopwatch waited_;
};

/// Polls until `done()` is true.
template <class Predicate>
void wait_until(Predicate done) {
  Backoff backoff;
  while (!done()) backoff.pause();
}

/// While it exists, every Backoff::pause runs its step. This stands in for a background thread
/// where MPI allows none. The step says whether it made progress.
class WorkWhileWaiting {
 public:
  explicit WorkWhileWaiting(std::function<bool()> step);
  WorkWhileWaiting(const WorkWhileWaiting&) = delete;
  WorkWhileWaiting& operator=(const WorkWhileWaiting&) = delete;
  ~WorkWhileWaiting();

 private:
  std::function<bool()> step_;
};

/// Says that this node has more ranks than cores, so that a spinning rank starves a working one.
void set_cores_oversubscribed(bool oversubscribed);

}  // namespace modqcd::comm

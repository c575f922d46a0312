#pragma once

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
  void pause() const;
  /// Call after a poll that made progress.
  void reset() { waited_ = {}; }

 private:
  Thread thread_;
  Stopwatch waited_;
};

/// Polls until `done()` is true.
template <class Predicate>
void wait_until(Predicate done) {
  const Backoff backoff;
  while (!done()) backoff.pause();
}

/// Says that this node has more ranks than cores, so that a spinning rank starves a working one.
void set_cores_oversubscribed(bool oversubscribed);

}  // namespace modqcd::comm

#pragma once

#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"

namespace modqcd::comm {

/// Times a loop that polls, without the time in which the process was suspended. When a whole job
/// is suspended, the ranks that it waits for are too, so that time must not count against them.
class AwakeTimer {
 public:
  /// The seconds since the last call, or since the timer was made.
  double lap() { return std::min(std::exchange(since_lap_, {}).seconds(), longest_lap_seconds); }

 private:
  /// A longer gap between two polls is taken for a suspension.
  static constexpr double longest_lap_seconds = 0.5;

  Stopwatch since_lap_;
};

}  // namespace modqcd::comm

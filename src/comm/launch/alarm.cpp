#include "comm/launch/alarm.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>

namespace modqcd::comm {

Alarm::Alarm(double seconds, std::function<void()> ring)
    : thread_([seconds, ring = std::move(ring)](const std::stop_token& cancelled) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any pause;
        // One second at a time, so that a suspension counts as a second at most.
        for (int second = 0; second < seconds; ++second) {
          pause.wait_for(lock, cancelled, std::chrono::seconds(1), [] { return false; });
          if (cancelled.stop_requested()) return;
        }
        ring();
      }) {}

}  // namespace modqcd::comm

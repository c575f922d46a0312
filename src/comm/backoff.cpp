#include "comm/backoff.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

namespace modqcd::comm {
namespace {

// All in seconds.
constexpr double spin = 1e-5;
constexpr double yield_on_own_core = 2e-3;
constexpr double yield_on_shared_core = 5e-4;
constexpr double shortest_sleep = 1e-5;
constexpr double longest_sleep = 4e-3;

constexpr double sleep_fraction = 1.0 / 32;

std::atomic<bool> cores_oversubscribed{false};
thread_local std::vector<const std::function<bool()>*> work_while_waiting;

}  // namespace

void Backoff::pause() {
  for (const std::function<bool()>* step : work_while_waiting) {
    if ((*step)()) reset();
  }
  const double waited = waited_.seconds();
  if (waited < spin) return;
  // Yield even if cores are not oversubscribed, since the awaited rank may be on this very core.
  const double yield = cores_oversubscribed ? yield_on_shared_core : yield_on_own_core;
  if (thread_ == Thread::foreground && waited < yield) return std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::duration<double>(
      std::clamp(waited * sleep_fraction, shortest_sleep, longest_sleep)));
}

WorkWhileWaiting::WorkWhileWaiting(std::function<bool()> step) : step_(std::move(step)) {
  work_while_waiting.push_back(&step_);
}

WorkWhileWaiting::~WorkWhileWaiting() {
  std::erase(work_while_waiting, &step_);
}

void set_cores_oversubscribed(bool oversubscribed) {
  cores_oversubscribed = oversubscribed;
}

}  // namespace modqcd::comm

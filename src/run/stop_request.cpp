#include "run/stop_request.hpp"

#include <atomic>
#include <csignal>
#include <limits>

#include "base/stopwatch.hpp"

namespace modqcd {
namespace {

const Stopwatch process_time;
std::atomic<double> deadline{std::numeric_limits<double>::infinity()};
std::atomic<bool> was_signalled{false};

}  // namespace

void stop_on_signal() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { was_signalled = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR1, &action, nullptr);
}

void stop_after(double seconds) {
  deadline = process_time.seconds() + seconds;
}

bool is_stop_requested() {
  return was_signalled || process_time.seconds() >= deadline;
}

}  // namespace modqcd

#include "comm/launch/heartbeat.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <utility>

#include "base/log.hpp"
#include "comm/awake_timer.hpp"
#include "comm/backoff.hpp"
#include "comm/launch/own_program.hpp"
#include "comm/launch/shutdown.hpp"
#include "comm/launch/stop_request.hpp"
#include "comm/mpi_handles.hpp"

namespace modqcd::comm {
namespace {

using namespace std::chrono_literals;

constexpr double seconds_between_beats = 1;
constexpr double warning_seconds = 15;
/// How long a probe of the network may go unanswered, in units of the silence limit. It is more
/// than 1 because a frozen rank answers no probe either, and the heartbeat should name that rank
/// first.
constexpr double patience_with_probes = 1.5;

std::set<int> neighbours_of(int rank, int size) {
  std::set<int> neighbours;
  for (int distance = 1; distance <= size / 2; distance *= 2) {
    neighbours.insert({(rank + distance) % size, (rank + size - distance) % size});
  }
  return neighbours;
}

}  // namespace

Heartbeat::Heartbeat(const Communicator& ranks, int tag, int probe_tag)
    : ranks_(ranks),
      tag_(tag),
      previous_((ranks.rank() + ranks.size() - 1) % ranks.size()),
      neighbours_(neighbours_of(ranks.rank(), ranks.size())),
      incoming_(native(ranks), tag),
      network_(ranks, probe_tag),
      thread_([this] { run(); }) {}

Heartbeat::~Heartbeat() {
  if (thread_.joinable()) enter(Phase::abandoned);
}

void Heartbeat::stop_probing() {
  wait_until([this] { return network_.try_to_close(); });
}

void Heartbeat::finish() {
  enter(Phase::finishing);
}

void Heartbeat::enter(Phase phase) {
  {
    const std::scoped_lock lock(mutex_);
    phase_ = phase;
  }
  phase_changed_.notify_one();
  thread_.join();
}

void Heartbeat::run() {
  AwakeTimer timer;
  for (Phase phase = Phase::running; phase != Phase::abandoned;) {
    listen();
    const double seconds = timer.lap();
    network_.advance(seconds);
    watch(seconds, phase);
    speak(phase);
    if (outgoing_.flush() && has_said_farewell_ && departed_ == neighbours_) return;

    std::unique_lock lock(mutex_);
    phase_changed_.wait_for(lock, phase == Phase::running ? 100ms : 1ms,
                            [&] { return phase_ != phase; });
    phase = phase_;
  }
}

void Heartbeat::listen() {
  while (const auto message = incoming_.poll()) {
    switch (static_cast<Kind>(message->bytes.front())) {
      case Kind::beat:
        previous_place_ = message->bytes.substr(1);
        silence_ = 0;
        has_warned_ = false;
        break;
      case Kind::stop:
        stop_for(static_cast<StopCause>(message->bytes.back()));
        break;
      case Kind::farewell:
        departed_.insert(message->rank);
        break;
    }
  }
}

void Heartbeat::speak(Phase phase) {
  if (has_said_farewell_) return;
  if (phase == Phase::finishing) {
    for (const int neighbour : neighbours_) send(neighbour, Kind::farewell);
    has_said_farewell_ = true;
    return;
  }
  if (!since_beat_ || since_beat_->seconds() >= seconds_between_beats) {
    send((ranks_.rank() + 1) % ranks_.size(), Kind::beat,
         fmt::format("process {} on {}", getpid(), host_name()));
    since_beat_.emplace();
  }
  if (is_stop_requested() && !std::exchange(has_passed_stop_, true)) {
    const std::string cause(1, static_cast<char>(stop_cause()));
    for (const int neighbour : neighbours_) send(neighbour, Kind::stop, cause);
  }
}

void Heartbeat::watch(double seconds, Phase phase) {
  if (until_abort_) {
    *until_abort_ -= seconds;
    if (*until_abort_ < 0 || phase == Phase::finishing) abort_job(ExitStatus::failed);
    return;
  }
  const double limit = silence_limit();
  if (const auto cut = network_.unanswered_for(patience_with_probes * limit)) {
    if (stop_cause() != StopCause::silent_rank) {
      log::error(*cut +
                 ", so the job ends. What it has stored is kept; check the network between "
                 "those nodes, and run it again");
    }
    return end_job();
  }
  if (departed_.contains(previous_)) return;
  silence_ += seconds;
  const auto silent_for = [&](double span) {
    return fmt::format("rank {}, {}, has been silent for {:g} s", previous_, previous_place_, span);
  };
  if (silence_ > limit) {
    log::error(
        silent_for(limit) +
        ", so the job ends. What it has stored is kept; check that node and its network, and "
        "run it again");
    end_job();
  } else if (silence_ > warning_seconds && !std::exchange(has_warned_, true)) {
    log::warning(fmt::format("{}; the job ends at {:g} s", silent_for(warning_seconds), limit));
  }
}

void Heartbeat::end_job() {
  stop_for(StopCause::silent_rank);
  until_abort_ = silence_limit() / 4;
}

void Heartbeat::send(int rank, Kind kind, const std::string& text) {
  outgoing_.post(static_cast<char>(kind) + text, rank, tag_, native(ranks_));
}

}  // namespace modqcd::comm

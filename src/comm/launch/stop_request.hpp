#pragma once

/// Whether the job is to stop early. The Heartbeat passes one rank's request on to all others.
namespace modqcd::comm {

enum class StopCause : char { none, request, silent_rank };

/// Makes SIGUSR1 a request to stop. Call it first of all, since the signal otherwise kills.
void stop_on_signal();

/// Makes a request that takes effect so many seconds from now, and aborts a job that is still
/// running a little later. MPI need not have started.
void stop_after(double seconds);

/// Makes a request. Only the first cause is kept.
void stop_for(StopCause cause);

/// What this rank has heard so far.
StopCause stop_cause();
inline bool is_stop_requested() {
  return stop_cause() != StopCause::none;
}

inline constexpr double default_silence_seconds = 120;
inline constexpr double least_silence_seconds = 5;

/// How long a rank may be silent before this one ends the job. It may change at any time.
double silence_limit();
void set_silence_limit(double seconds);

}  // namespace modqcd::comm

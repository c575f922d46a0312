#pragma once

/// Whether this process has been asked to stop early.
namespace modqcd {

/// From now on SIGUSR1 is such a request. Call it first of all, since the signal otherwise kills.
void stop_on_signal();

/// Makes a request that takes effect so many seconds from now.
void stop_after(double seconds);

bool is_stop_requested();

}  // namespace modqcd

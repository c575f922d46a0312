#pragma once

#include <functional>
#include <thread>

namespace modqcd::comm {

/// Watches a call that may never return, such as MPI_Init. If the alarm still exists after so many
/// seconds, its own thread calls `ring`. Time in which the process is suspended does not count.
class Alarm {
 public:
  Alarm(double seconds, std::function<void()> ring);

 private:
  std::jthread thread_;
};

}  // namespace modqcd::comm

#pragma once

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "comm/backoff.hpp"
#include "comm/stream/delivery.hpp"

namespace modqcd::comm {

/// Advances this rank's deliveries from a thread of its own, because over TCP nothing moves unless
/// somebody calls MPI. Where MPI allows no threads, they advance whenever this rank waits.
class Courier {
 public:
  Courier();
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  ~Courier();

  void add(std::shared_ptr<Delivery> delivery);

  /// For calls that do not wait, so that a loop of them makes progress even without the thread.
  void advance_if_threadless();

  /// A field for several groups counts once.
  [[nodiscard]] int fields_in_flight() const;
  /// Such as: group 0 to receive "light".
  [[nodiscard]] std::string awaited() const;

  /// Throws the first error that a delivery met.
  void check() const;

 private:
  void run();
  bool advance();

  mutable std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::vector<std::shared_ptr<Delivery>> deliveries_;
  std::exception_ptr error_;
  bool stopping_ = false;

  std::optional<WorkWhileWaiting> without_thread_;
  std::thread thread_;
};

}  // namespace modqcd::comm

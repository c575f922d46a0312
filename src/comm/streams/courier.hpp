#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/stopwatch.hpp"
#include "comm/backoff.hpp"

namespace modqcd::comm {

/// One rank's end of the transfer of one field.
class Transfer {
 public:
  Transfer() = default;
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  virtual ~Transfer() = default;

  /// Called once, when its turn has come.
  virtual void begin() {}
  /// Does a bounded amount of work without waiting, and says whether there was any.
  virtual bool advance() = 0;
  [[nodiscard]] virtual bool done() = 0;
  /// What it waits for, as messages put it. For example: group 0 to receive "light".
  [[nodiscard]] virtual std::string awaited() const = 0;
};

/// A transfer that several threads may advance and watch. Its memory is freed as soon as it is
/// over.
class SharedTransfer {
 public:
  /// It begins at once, or when `predecessor` is over.
  explicit SharedTransfer(std::unique_ptr<Transfer> transfer,
                          std::shared_ptr<const SharedTransfer> predecessor = {});

  /// Does nothing while another thread is advancing the transfer. An error ends the transfer, and
  /// is kept.
  bool advance();
  /// Once this returns, the transfer no longer touches its records.
  void abandon();

  [[nodiscard]] bool is_over() const { return is_over_; }
  /// Grows with all progress, whichever thread made it.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] std::string awaited() const;
  /// From its beginning to its end, once it is over.
  [[nodiscard]] double seconds() const { return seconds_; }
  /// Throws the error that ended the transfer, if one did.
  void check() const;

 private:
  mutable std::mutex mutex_;
  std::unique_ptr<Transfer> transfer_;
  std::shared_ptr<const SharedTransfer> predecessor_;  ///< null once it has begun
  Stopwatch since_beginning_;
  double seconds_ = 0;
  std::exception_ptr error_;
  std::atomic<std::uint64_t> steps_{0};
  std::atomic<bool> is_over_{false};
};

/// Advances transfers from a thread of its own, because over TCP nothing moves unless somebody
/// calls MPI. Where MPI allows no threads, they advance whenever this rank waits.
class Courier {
 public:
  Courier();
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  ~Courier();

  void add(std::shared_ptr<SharedTransfer> transfer);

  /// For calls that do not wait, so that a loop of them makes progress even without the thread.
  void advance_if_threadless();

 private:
  void run();
  bool advance();

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::vector<std::shared_ptr<SharedTransfer>> transfers_;
  bool stopping_ = false;

  std::optional<WorkWhileWaiting> without_thread_;
  std::thread thread_;
};

}  // namespace modqcd::comm

#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace modqcd {

/// Does chores in order on a thread of its own. After one throws, the rest are dropped.
class BackgroundQueue {
 public:
  explicit BackgroundQueue(std::size_t capacity);
  BackgroundQueue(const BackgroundQueue&) = delete;
  BackgroundQueue& operator=(const BackgroundQueue&) = delete;
  /// Finishes the queued chores before it returns.
  ~BackgroundQueue();

  /// Waits while the queue is full.
  void add(std::function<void()> chore);
  /// Throws what a chore threw, if any has.
  [[nodiscard]] bool is_idle();
  /// Waits until all is done, and throws likewise.
  void drain();

 private:
  void serve();

  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> chores_;  ///< the first may be under way
  std::exception_ptr failure_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace modqcd

#include "run/background_queue.hpp"

#include <utility>

namespace modqcd {

BackgroundQueue::BackgroundQueue(std::size_t capacity)
    : capacity_(capacity), thread_([this] { serve(); }) {}

BackgroundQueue::~BackgroundQueue() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundQueue::add(std::function<void()> chore) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return chores_.size() < capacity_; });
  if (failure_) std::rethrow_exception(failure_);
  chores_.push_back(std::move(chore));
  changed_.notify_all();
}

bool BackgroundQueue::is_idle() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return chores_.empty();
}

void BackgroundQueue::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return chores_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

void BackgroundQueue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_closing_ || !chores_.empty(); });
    if (chores_.empty()) return;
    const std::function<void()> chore = std::move(chores_.front());
    lock.unlock();
    std::exception_ptr failure;
    try {
      chore();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    chores_.pop_front();
    if (failure) {
      failure_ = failure;
      chores_.clear();
    }
    changed_.notify_all();
  }
}

}  // namespace modqcd

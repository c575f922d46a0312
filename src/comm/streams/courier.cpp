#include "comm/streams/courier.hpp"

#include <utility>

#include "comm/mpi_library.hpp"

namespace modqcd::comm {

SharedTransfer::SharedTransfer(std::unique_ptr<Transfer> transfer,
                               std::shared_ptr<const SharedTransfer> predecessor)
    : transfer_(std::move(transfer)), predecessor_(std::move(predecessor)) {
  if (!predecessor_) transfer_->begin();
}

bool SharedTransfer::advance() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !transfer_) return false;
  if (predecessor_ && !predecessor_->is_over()) {
    steps_ = predecessor_->steps();  // or whoever waits for this would take it to be stuck
    return false;
  }
  try {
    if (std::exchange(predecessor_, {})) {
      since_beginning_ = {};
      transfer_->begin();
    }
    const bool progress = transfer_->advance();
    if (progress) ++steps_;
    if (!transfer_->done()) return progress;
  } catch (const std::exception&) {
    error_ = std::current_exception();
  }
  transfer_.reset();
  seconds_ = since_beginning_.seconds();
  is_over_ = true;
  return true;
}

void SharedTransfer::abandon() {
  const std::scoped_lock lock(mutex_);
  transfer_.reset();
  is_over_ = true;
}

std::string SharedTransfer::awaited() const {
  const std::scoped_lock lock(mutex_);
  return transfer_ ? transfer_->awaited() : "a transfer that has just ended";
}

void SharedTransfer::check() const {
  if (is_over_ && error_) std::rethrow_exception(error_);
}

Courier::Courier() {
  if (mpi_allows_threads()) {
    thread_ = std::thread([this] { run(); });
  } else {
    without_thread_.emplace([this] { return advance(); });
  }
}

Courier::~Courier() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  work_arrived_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Courier::add(std::shared_ptr<SharedTransfer> transfer) {
  {
    const std::scoped_lock lock(mutex_);
    transfers_.push_back(std::move(transfer));
  }
  work_arrived_.notify_one();
}

void Courier::advance_if_threadless() {
  if (without_thread_) advance();
}

void Courier::run() {
  Backoff backoff(Backoff::Thread::background);
  while (true) {
    {
      std::unique_lock lock(mutex_);
      if (transfers_.empty()) {
        work_arrived_.wait(lock, [this] { return stopping_ || !transfers_.empty(); });
        backoff.reset();
      }
      if (stopping_) return;
    }
    if (advance()) {
      backoff.reset();
    } else {
      backoff.pause();
    }
  }
}

bool Courier::advance() {
  std::unique_lock lock(mutex_);
  std::erase_if(transfers_, [](const auto& transfer) { return transfer->is_over(); });
  const std::vector<std::shared_ptr<SharedTransfer>> current = transfers_;
  lock.unlock();

  bool progress = false;
  for (const auto& transfer : current) progress = transfer->advance() || progress;
  return progress;
}

}  // namespace modqcd::comm

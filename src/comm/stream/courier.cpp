#include "comm/stream/courier.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "comm/mpi_handles.hpp"

namespace modqcd::comm {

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

void Courier::add(std::shared_ptr<Delivery> delivery) {
  {
    const std::scoped_lock lock(mutex_);
    deliveries_.push_back(std::move(delivery));
  }
  work_arrived_.notify_one();
}

void Courier::advance_if_threadless() {
  if (without_thread_) advance();
}

int Courier::fields_in_flight() const {
  const std::scoped_lock lock(mutex_);
  std::set<const StagedField*> fields;
  for (const auto& delivery : deliveries_) fields.insert(&delivery->field());
  return static_cast<int>(fields.size());
}

std::string Courier::awaited() const {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const auto& delivery : deliveries_) {
    text += fmt::format("{}{} to receive \"{}\"", text.empty() ? "" : ", ",
                        delivery->receiver_name(), delivery->field().name);
  }
  return text;
}

void Courier::check() const {
  const std::scoped_lock lock(mutex_);
  if (error_) std::rethrow_exception(error_);
}

void Courier::run() {
  Backoff backoff(Backoff::Thread::background);
  while (true) {
    {
      std::unique_lock lock(mutex_);
      if (deliveries_.empty()) {
        work_arrived_.wait(lock, [this] { return stopping_ || !deliveries_.empty(); });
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
  const std::vector<std::shared_ptr<Delivery>> current = deliveries_;
  lock.unlock();

  bool progress = false;
  for (const auto& delivery : current) {
    std::exception_ptr error;
    try {
      progress = delivery->advance() || progress;
    } catch (const std::exception&) {
      error = std::current_exception();
    }
    if (!error && !delivery->done()) continue;
    lock.lock();
    std::erase(deliveries_, delivery);
    if (!error_) error_ = error;
    lock.unlock();
  }
  return progress;
}

}  // namespace modqcd::comm

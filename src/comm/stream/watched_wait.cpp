#include "comm/stream/watched_wait.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/log.hpp"

namespace modqcd::comm {

WatchedWait::WatchedWait(const Groups& groups, const StreamOptions& options,
                         std::function<std::string()> awaited)
    : groups_(groups),
      options_(options),
      awaited_(std::move(awaited)),
      next_report_(options.report_after_seconds) {}

void WatchedWait::after_poll(bool made_progress) {
  if (made_progress) {
    backoff_.reset();
    since_progress_ = {};
    return;
  }
  const double waited = since_progress_.seconds();
  if (options_.deadline_seconds && waited > *options_.deadline_seconds) {
    throw Error(fmt::format("{} reached its deadline of {:g} s while waiting for {}",
                            groups_.own().name, *options_.deadline_seconds, awaited_()));
  }
  if (waited > next_report_ && groups_.communicator().is_leader()) {
    log::note(
        fmt::format("{} has waited {:g} s for {}", groups_.own().name, next_report_, awaited_()));
    next_report_ = 2 * std::max(next_report_, 1.0);
  }
  backoff_.pause();
}

}  // namespace modqcd::comm

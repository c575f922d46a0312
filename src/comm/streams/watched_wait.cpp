#include "comm/streams/watched_wait.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "base/errors.hpp"
#include "base/log.hpp"

namespace modqcd::comm {
namespace {

using Reason = WaitNote::Reason;

/// Between two looks for a standstill or an interruption.
constexpr double check_seconds = 0.25;

}  // namespace

WatchedWait::WatchedWait(StreamContext& context, std::function<WaitNote()> note)
    : context_(context),
      note_(std::move(note)),
      next_report_(context.options.report_after_seconds),
      exceptions_at_start_(std::uncaught_exceptions()) {
  restart();
}

WatchedWait::~WatchedWait() {
  // An exception ends the wait although no other group has acted, so withdraw the note.
  if (context_.board && std::uncaught_exceptions() > exceptions_at_start_) {
    context_.board->post_note({});
  }
}

void WatchedWait::restart() {
  backoff_.reset();
  note_progress();
}

void WatchedWait::note_progress() {
  timer_ = {};
  waited_ = 0;
  next_check_ = check_seconds;
}

bool WatchedWait::keep_waiting() {
  const std::optional<double> deadline = current_deadline();
  waited_ += timer_.lap();
  if (deadline && waited_ > *deadline) {
    throw Error(fmt::format("{} reached its deadline of {:g} s while waiting for {}",
                            context_.groups.own().name, *deadline, note_().description));
  }
  if (context_.board && waited_ > next_check_) {
    next_check_ = waited_ + check_seconds;
    report();
    if (!may_still_end()) return false;
  }
  backoff_.pause();
  return true;
}

/// A group that has done its work waits for the others however long they take, unless they owe it
/// acknowledgements. Then each one that comes puts off the deadline.
std::optional<double> WatchedWait::current_deadline() {
  if (context_.is_finishing) {
    const std::size_t owed = context_.acknowledgements ? context_.acknowledgements->count() : 0;
    if (std::exchange(unacknowledged_, owed) != owed) note_progress();
    if (owed == 0) return std::nullopt;
  }
  return context_.options.deadline_seconds;
}

void WatchedWait::report() {
  if (waited_ < next_report_) return;
  log::note(fmt::format("{} has waited {:g} s for {}", context_.groups.own().name, next_report_,
                        note_().description));
  next_report_ = 2 * std::max(next_report_, check_seconds);
}

bool WatchedWait::may_still_end() {
  const WaitNote note = note_();
  if (note.reason == Reason::none) return true;
  if (context_.interruption) context_.interruption();

  // Written before the update, so that it never counts an offer that the wait has not looked at.
  OfferBoard& board = *context_.board;
  board.post_note(note);
  board.update();
  const std::vector<GroupIndex> stuck = stuck_with(context_.groups.own_index(), board.notes());
  if (stuck.empty()) return true;

  const auto one_needs = [&](Reason reason) {
    return std::ranges::any_of(
        stuck, [&](GroupIndex group) { return board.notes()[group].reason == reason; });
  };
  if (one_needs(Reason::offer_from_any) && !one_needs(Reason::free_slot)) {
    if (note.reason != Reason::offer_from_any) return true;
    board.post_note({});
    return false;
  }
  std::string waits;
  for (const GroupIndex group : stuck) {
    waits += fmt::format("{}{} waits for {}", waits.empty() ? "" : "; ",
                         context_.groups[group].name, board.notes()[group].description);
  }
  throw Error("sends and receives do not pair up: " + waits);
}

}  // namespace modqcd::comm

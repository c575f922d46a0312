#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/errors.hpp"
#include "comm/failure.hpp"
#include "comm/mailbox.hpp"
#include "schedule/scheduler.hpp"
#include "tasks/step_results.hpp"

/// What the coordinator and the groups' leaders say to each other.
namespace modqcd {

/// Programs that differ in this cannot work on one job.
inline constexpr int message_version = 5;

/// How a job ended.
struct RunSummary {
  ExitStatus status = ExitStatus::done;
  double seconds = 0;
  /// The share of the time between their first solve and their last that solver groups spent
  /// solving.
  double solving_fraction = 0;
  /// The time of the groups that ran chains: in those steps, and from their first order to their
  /// last.
  double evolving_seconds = 0;
  double chain_seconds = 0;
};

/// Asks a group to set aside the step that it runs. It may come after that has ended.
enum class Pause { asked };

/// A RunSummary dismisses a group. Any instruction but an Order may arrive while the group is busy.
using Instruction = std::variant<Order, RunSummary, comm::Failure, Pause>;

/// The answer to an order.
struct Report {
  double seconds = 0;
  StepResults results{};
  std::string progress{};
  std::optional<std::string> skipped_because{};
  bool was_interrupted = false;
  double result_bytes = 0;  ///< with those that the group has written itself
  bool was_paused = false;
  double seconds_before_pauses = 0;  ///< that the same step took in earlier orders
  double seconds_fetching = 0;       ///< that an unpacked object took to arrive in the background
  double seconds_waiting = 0;        ///< the part of `seconds` spent waiting for that arrival
};

std::string encode(const Instruction& instruction);
std::string encode(const Report& report);
Instruction decode_instruction(std::string_view bytes);
Report decode_report(std::string_view bytes);

/// One for each direction, since the coordinator shares its rank with a leader.
struct Mailboxes {
  /// Collective over the world.
  explicit Mailboxes(const comm::Groups& groups) : instructions(groups), reports(groups) {}

  comm::Mailbox instructions;
  comm::Mailbox reports;
};

}  // namespace modqcd

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/errors.hpp"
#include "comm/failure.hpp"
#include "comm/mailbox.hpp"
#include "tasks/scheduler.hpp"
#include "tasks/step_results.hpp"

/// What the coordinator and the groups' leaders say to each other.
namespace modqcd {

/// Programs that differ in this cannot work on one job.
inline constexpr int message_version = 1;

struct Assignment {
  Order order;
  Datasets to_publish{};
};

/// The job has come to its end.
struct Dismissal {
  ExitStatus status = ExitStatus::done;
};

/// A failure may come from any group, at any time.
using Instruction = std::variant<Assignment, Dismissal, comm::Failure>;

/// The answer to an assignment.
struct Report {
  double seconds = 0;
  StepResults results{};
  std::string progress{};
  std::optional<std::string> skipped_because{};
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

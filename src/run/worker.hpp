#pragma once

#include <optional>
#include <string>

#include "comm/streams/streams.hpp"
#include "run/layout.hpp"
#include "run/messages.hpp"
#include "run/step_runner.hpp"
#include "schedule/job.hpp"

namespace modqcd {

/// One rank of a group at work: it carries out one order at a time.
class Worker {
 public:
  Worker(const Job& job, const Layout& layout, Mailboxes& mail, comm::Streams& streams);

  /// Returns when the coordinator dismisses the group. Collective over the group.
  RunSummary work();

 private:
  Instruction next_instruction();
  bool is_interrupted();

  Report carry_out(const Order& order);
  Report run(Item step);
  void send(Item object, comm::GroupIndex to);
  void receive(Item object, comm::GroupIndex from);

  [[nodiscard]] const ObjectType& type_of(Item object) const;
  [[nodiscard]] std::string name_of(Item object) const;

  const Job& job_;
  const Layout& layout_;
  Mailboxes& mail_;
  comm::Streams& streams_;
  StepRunner runner_;
  std::optional<comm::ControlMessage> interruption_;  ///< came while a step was running
};

}  // namespace modqcd

#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/stopwatch.hpp"
#include "comm/streams/streams.hpp"
#include "run/layout.hpp"
#include "run/messages.hpp"
#include "run/object_transfer.hpp"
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
  void take_orders();
  Instruction next_instruction();
  bool is_interrupted();
  double make_way(Item step);
  void answer(Report report);

  Report carry_out(const Order& order);
  Report run(Item step);
  void send(Item object, comm::GroupIndex to);
  IncomingObject offered(Item object, comm::GroupIndex from);
  Report unpack(Item object);
  void discard(Item object);

  [[nodiscard]] const ObjectType& type_of(Item object) const;
  [[nodiscard]] std::string name_of(Item object) const;

  const Job& job_;
  const Layout& layout_;
  Mailboxes& mail_;
  comm::Streams& streams_;
  StepRunner runner_;
  std::map<Item, std::weak_ptr<const PackedObject>> on_their_way_;
  std::map<Item, IncomingObject> fetched_;
  std::optional<comm::ControlMessage> interruption_;  ///< came while a step was running
  bool is_asked_to_pause_ = false;
  std::optional<Item> set_aside_;  ///< the step within which other orders are being carried out
  std::optional<RunSummary> dismissal_;
  Stopwatch since_order_;
};

}  // namespace modqcd

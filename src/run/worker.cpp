#include "run/worker.hpp"

#include <fmt/format.h>

#include <utility>

#include "campaign/large_results.hpp"
#include "comm/launch/stop_request.hpp"
#include "comm/making_way.hpp"
#include "fields/slab_ring.hpp"

namespace modqcd {

Worker::Worker(const Job& job, const Layout& layout, Mailboxes& mail, comm::Streams& streams)
    : job_(job),
      layout_(layout),
      mail_(mail),
      streams_(streams),
      runner_(job.tasks, job.plan, job.ensemble.configurations, layout.lattice,
              [this] { return is_interrupted(); }) {}

RunSummary Worker::work() {
  // A solver group has nothing else to do until the first links have been read.
  reserve_slab_ring();
  take_orders();
  while (!fetched_.empty()) discard(fetched_.begin()->first);
  return dismissal_.value();
}

/// Until the group is dismissed, or told to go on with the step that it has set aside.
void Worker::take_orders() {
  while (!dismissal_) {
    const Instruction instruction = next_instruction();
    if (const auto* summary = std::get_if<RunSummary>(&instruction)) dismissal_ = *summary;
    if (const auto* failure = std::get_if<comm::Failure>(&instruction)) failure->raise();
    const auto* order = std::get_if<Order>(&instruction);
    if (order == nullptr) continue;

    // Discarding waits for a transfer to end, so it comes before the order's clock starts.
    for (const Item object : order->to_discard) discard(object);
    since_order_ = {};
    is_asked_to_pause_ = false;
    for (const Item object : order->to_free) runner_.free(object);
    if (order->action == Order::Action::run && order->item == set_aside_) return;
    Report report = carry_out(*order);
    // If the group was dismissed during a pause, the paused step has been reported already.
    if (!dismissal_) answer(std::move(report));
  }
}

void Worker::answer(Report report) {
  report.seconds = since_order_.seconds();
  if (layout_.lattice.communicator.is_leader())
    mail_.reports.send(layout_.coordinator, encode(report));
}

Instruction Worker::next_instruction() {
  const comm::Communicator& ranks = layout_.lattice.communicator;
  std::string text;
  if (ranks.is_leader()) {
    const auto waiting = std::exchange(interruption_, {});
    text = waiting ? waiting->text : mail_.instructions.receive().text;
  }
  return decode_instruction(ranks.broadcast_text(text));
}

/// Apart from a request to pause, a group at work is sent nothing but news that the job is ending.
bool Worker::is_interrupted() {
  if (layout_.lattice.communicator.is_leader() && !interruption_) {
    interruption_ = mail_.instructions.poll();
    if (interruption_ && std::holds_alternative<Pause>(decode_instruction(interruption_->text))) {
      is_asked_to_pause_ = true;
      interruption_.reset();
    }
  }
  return interruption_ || comm::is_stop_requested();
}

/// If the group has been asked to, it carries out other orders in the middle of this step. Returns
/// the seconds that the step took up to that pause, or else 0. Collective.
double Worker::make_way(Item step) {
  const bool is_ending = is_interrupted();
  if (!layout_.lattice.communicator.any(is_asked_to_pause_ && !is_ending)) return 0;
  const double seconds = since_order_.seconds();
  answer({.was_paused = true});
  set_aside_ = step;
  take_orders();
  set_aside_.reset();
  if (dismissal_) throw StoppedEarly("stopped during a pause");
  return seconds;
}

Report Worker::carry_out(const Order& order) {
  const Item item = order.item;
  switch (order.action) {
    case Order::Action::run:
      return run(item);
    case Order::Action::send:
    case Order::Action::send_ahead:
      send(item, order.peer);
      break;
    case Order::Action::receive:
      runner_.hold(item, offered(item, order.peer).take());
      break;
    case Order::Action::fetch:
      fetched_.emplace(item, offered(item, order.peer)).first->second.fetch();
      break;
    case Order::Action::unpack:
      return unpack(item);
  }
  return {};
}

Report Worker::run(Item step) {
  const TaskDeclaration& task = job_.tasks[job_.plan.steps[step.number].task].declaration;
  double seconds_before_pauses = 0;
  std::optional<comm::OfferListener> listener;
  if (task.mobility == Mobility::when_loading)
    listener.emplace([&] { seconds_before_pauses += make_way(step); });
  try {
    StepOutcome outcome = runner_.run(step);
    const comm::Communicator& ranks = layout_.lattice.communicator;
    const double bytes = bytes_in(outcome.results, task.steps);
    ranks.agree([&] {
      if (!ranks.is_leader()) return;
      LargeResults(job_, step.configuration).set_aside(step.number, outcome.results);
    });
    return {.results = std::move(outcome.results),
            .progress = std::move(outcome.progress),
            .result_bytes = bytes,
            .seconds_before_pauses = seconds_before_pauses};
  } catch (const StoppedEarly&) {
    return {.was_interrupted = true};
  } catch (const Error& error) {
    const bool is_collective = dynamic_cast<const SolveError*>(&error) != nullptr ||
                               dynamic_cast<const InputError*>(&error) != nullptr;
    const bool is_of_other_work = set_aside_ == step;
    if (!is_collective || !task.may_be_skipped || is_of_other_work) throw;
    return {.skipped_because = error.what()};
  }
}

/// An object that is still on its way to another group is not packed again.
void Worker::send(Item object, comm::GroupIndex to) {
  std::erase_if(on_their_way_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const PackedObject> packed = on_their_way_[object].lock();
  if (layout_.lattice.communicator.any(!packed)) {
    packed = pack_object(runner_.object(object), type_of(object), layout_.lattice);
    on_their_way_[object] = packed;
  }
  send_object(packed, type_of(object), name_of(object), to, layout_.lattice, streams_);
}

/// The offer is picked by name, since objects that were sent ahead may wait while later ones are
/// taken.
IncomingObject Worker::offered(Item object, comm::GroupIndex from) {
  const std::string name = name_of(object);
  const auto has_name = [&](const comm::Offer& offer) { return offer.field.name == name; };
  return {streams_.require_offer({{from}, has_name, name}), type_of(object), layout_.lattice,
          streams_};
}

Report Worker::unpack(Item object) {
  IncomingObject incoming = std::move(fetched_.extract(object).mapped());
  const Stopwatch waited;
  const Report report{.seconds_fetching = incoming.wait(), .seconds_waiting = waited.seconds()};
  runner_.hold(object, incoming.take());
  return report;
}

/// The transfer must still end, or its sender would wait for ever.
void Worker::discard(Item object) {
  fetched_.extract(object).mapped().wait();
}

const ObjectType& Worker::type_of(Item object) const {
  return modqcd::type_of(job_.plan, job_.tasks, object.number);
}

std::string Worker::name_of(Item object) const {
  const Plan::Object& planned = job_.plan.objects[object.number];
  const std::string maker = step_name(job_, {object.configuration, planned.producer});
  return planned.output == 0 ? maker : fmt::format("output {} of {}", planned.output, maker);
}

}  // namespace modqcd

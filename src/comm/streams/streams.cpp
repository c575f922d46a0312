#include "comm/streams/streams.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/errors.hpp"
#include "comm/streams/receiver.hpp"
#include "comm/streams/sender.hpp"
#include "comm/streams/watched_wait.hpp"

namespace modqcd::comm {
namespace {

/// Leader only.
void part_from_all(StreamContext& context) {
  OfferBoard& board = *context.board;
  board.post_goodbyes();
  WatchedWait wait(context, [&] {
    return WaitNote{.description = context.groups.names(board.still_there(), "and") + " to finish"};
  });
  while (!board.try_to_close()) {
    context.acknowledgements->check();
    wait.keep_waiting();
  }
  context.acknowledgements->close();
}

}  // namespace

void StreamOptions::validate() const {
  if (fields_in_flight < 1 || fields_in_flight > most_fields_in_flight) {
    throw InputError(fmt::format("the fields in flight must number from 1 to {}, not {}",
                                 most_fields_in_flight, fields_in_flight));
  }
  if (packet_bytes < 1 || packet_bytes > largest_packet_bytes) {
    throw InputError(fmt::format("a packet must hold from 1 byte to 64 MiB, not {}", packet_bytes));
  }
  if (!(report_after_seconds > 0 && deadline_seconds.value_or(1) > 0)) {
    throw InputError("the time until a report or a deadline must be positive");
  }
}

SharedRecords share(SiteRecords records) {
  return share(std::make_shared<const SiteRecords>(std::move(records)));
}

SharedRecords share(const std::shared_ptr<const SiteRecords>& records) {
  return {records->bytes(), records};
}

PendingReceive::PendingReceive(std::unique_ptr<State> state) : state_(std::move(state)) {}
PendingReceive::PendingReceive(PendingReceive&&) noexcept = default;
PendingReceive& PendingReceive::operator=(PendingReceive&&) noexcept = default;
PendingReceive::~PendingReceive() = default;

bool PendingReceive::test() {
  if (!state_->receiver->has_arrived(*state_)) return false;
  wait();
  return true;
}

void PendingReceive::wait() {
  state_->receiver->complete(*state_);
}

double PendingReceive::seconds() const {
  return state_->seconds;
}

struct Streams::State {
  State(const Groups& groups, const StreamOptions& options,
        const std::optional<Communicator>& link_sharers)
      : context(groups, options, link_sharers) {}

  StreamContext context;
  Sender sender{context};
  Receiver receiver{context};
  bool is_finished = false;
};

Streams::Streams(const Groups& groups, const StreamOptions& options)
    : Streams(groups, options, groups.world()) {}

Streams::Streams(const Groups& groups, const StreamOptions& options,
                 const std::optional<Communicator>& link_sharers)
    : state_(std::make_unique<State>(groups, options, link_sharers)) {}

Streams::Streams(Streams&&) noexcept = default;
Streams& Streams::operator=(Streams&&) noexcept = default;
Streams::~Streams() = default;

void Streams::send(const std::vector<GroupIndex>& to, const FieldDescription& field,
                   const Distribution& distribution, SharedRecords records,
                   const SendOptions& options) {
  state_->sender.send(to, field, distribution, std::move(records), options);
}

bool Streams::can_send() {
  return state_->sender.can_send();
}

void Streams::wait_for_slot() {
  state_->sender.wait_for_slots(state_->context.options.fields_in_flight - 1);
}

void Streams::flush() {
  state_->sender.wait_for_slots(0);
}

void Streams::end_stream(GroupIndex to) {
  state_->sender.end_stream(to);
}

std::optional<Offer> Streams::probe(const OfferFilter& filter) {
  return state_->receiver.probe(filter);
}

std::optional<Offer> Streams::wait_for_offer(const OfferFilter& filter) {
  return state_->receiver.wait_for_offer(filter);
}

Offer Streams::require_offer(const OfferFilter& filter) {
  if (auto offer = wait_for_offer(filter)) return std::move(*offer);
  const Groups& groups = state_->context.groups;
  const std::string senders = filter.from.empty() ? "any group" : groups.names(filter.from, "or");
  throw Error(fmt::format("{} expects {} from {}, which will send nothing more", groups.own().name,
                          filter.wanted, senders));
}

SiteRecords Streams::receive(const Offer& offer, const RecordType& type,
                             const Distribution& distribution) {
  SiteRecords records = state_->receiver.allocate(offer, type, distribution);
  receive_into(offer, type, distribution, records.bytes());
  return records;
}

void Streams::receive_into(const Offer& offer, const RecordType& type,
                           const Distribution& distribution, std::span<std::byte> records) {
  PendingReceive(state_->receiver.start(offer, type, distribution, records, Turn::at_once)).wait();
}

PendingReceive Streams::start_receive(const Offer& offer, const RecordType& type,
                                      const Distribution& distribution,
                                      std::span<std::byte> records, Turn turn) {
  auto pending = state_->receiver.start(offer, type, distribution, records, turn);
  state_->context.courier.add(pending->reception);
  return PendingReceive(std::move(pending));
}

void Streams::decline(const Offer& offer) {
  state_->receiver.decline(offer);
}

void Streams::promise_acknowledgements() {
  state_->receiver.promise_acknowledgements();
}

void Streams::acknowledge(const Offer& offer) {
  state_->receiver.acknowledge(offer);
}

std::vector<std::string> Streams::unacknowledged() const {
  const auto& list = state_->context.acknowledgements;
  return list ? list->missing() : std::vector<std::string>{};
}

void Streams::set_interruption(std::function<void()> check) {
  state_->context.interruption = std::move(check);
}

std::vector<Offer> Streams::finish() {
  StreamContext& context = state_->context;
  if (state_->is_finished) return {};
  if (!state_->receiver.is_settled()) {
    throw Error(context.groups.own().name +
                " cannot finish its streams: a receive has failed, or was never waited for");
  }
  context.is_finishing = true;
  context.interruption = {};

  for (GroupIndex group = 0; group < context.groups.count(); ++group) end_stream(group);
  std::vector<Offer> declined = state_->receiver.drain();
  flush();
  context.ranks.agree([&] {
    if (context.board) part_from_all(context);
  });
  state_->is_finished = true;
  return declined;
}

}  // namespace modqcd::comm

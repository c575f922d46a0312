#include "comm/streams/sender.hpp"

#include <fmt/format.h>

#include <list>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "comm/communicator.hpp"
#include "comm/message_queues.hpp"
#include "comm/streams/courier.hpp"
#include "comm/streams/packets.hpp"
#include "comm/streams/serial_mode.hpp"
#include "comm/streams/watched_wait.hpp"

namespace modqcd::comm {
namespace {

/// Packets in flight to one rank. Few enough to stay in the cache, and to bound the memory.
constexpr std::size_t packet_window = 4;

/// This rank's part of a field that has been sent, shared by its deliveries to several groups.
struct StagedField {
  std::string name;
  Distribution distribution;
  LocalRecords<const std::byte> records;
  std::shared_ptr<const void> owner;
};

/// The sender's end of one transfer, on one rank: answers the receiving ranks' requests until each
/// of its sites has been asked for.
class Delivery : public Transfer {
 public:
  struct Destination {
    GroupIndex index;
    std::string name;
    std::shared_ptr<const Link> link;
    Acknowledgements* acknowledgements;  ///< on the leader
  };

  Delivery(std::shared_ptr<const StagedField> field, Destination to, const PacketHeader& header,
           std::size_t packet_bytes);

  bool advance() override;
  [[nodiscard]] bool done() override { return !expects_requests() && replies_.empty(); }
  [[nodiscard]] std::string awaited() const override;

 private:
  struct Reply {
    Reply(int to_rank, PacketWriter packets) : rank(to_rank), writer(std::move(packets)) {}

    int rank;
    PacketWriter writer;
    SendQueue in_flight;
  };

  [[nodiscard]] bool expects_requests() const;
  void take_request(const ReceiveQueue::Message& request);
  bool advance(Reply& reply);

  std::shared_ptr<const StagedField> field_;
  Destination to_;
  PacketHeader header_;
  std::size_t packet_bytes_;
  Box box_;
  SiteIndex unrequested_sites_;
  bool is_taken_ = false;
  bool will_be_acknowledged_ = false;
  ReceiveQueue requests_;
  std::list<Reply> replies_;
};

Delivery::Delivery(std::shared_ptr<const StagedField> field, Destination to,
                   const PacketHeader& header, std::size_t packet_bytes)
    : field_(std::move(field)),
      to_(std::move(to)),
      header_(header),
      packet_bytes_(packet_bytes),
      box_(field_->distribution.boxes[header.envelope.rank]),
      unrequested_sites_(field_->distribution.sites_in(box_)),
      requests_(to_.link->listen(request_tag(header.envelope.sequence))) {}

bool Delivery::advance() {
  bool progress = false;
  while (expects_requests()) {
    const auto request = requests_.poll();
    if (!request) break;
    try {
      take_request(*request);
    } catch (const Error& fault) {
      throw Error(fmt::format("cannot send \"{}\" to {}, rank {}: {}", field_->name, to_.name,
                              request->rank, fault.what()));
    }
    progress = true;
  }
  for (Reply& reply : replies_) progress = advance(reply) || progress;
  replies_.remove_if([](Reply& reply) { return reply.writer.done() && reply.in_flight.flush(); });
  // If the receiver has promised no acknowledgement, the end of the delivery counts as one.
  if (done() && !will_be_acknowledged_ && to_.acknowledgements != nullptr) {
    to_.acknowledgements->settle({to_.index, header_.envelope.sequence});
  }
  return progress;
}

std::string Delivery::awaited() const {
  return fmt::format("{} to receive \"{}\"", to_.name, field_->name);
}

/// The leader must learn that each offer was taken, to detect deadlocks. So it expects an answer
/// even if it holds no site of the field.
bool Delivery::expects_requests() const {
  return unrequested_sites_ > 0 || (header_.envelope.rank == 0 && !is_taken_);
}

void Delivery::take_request(const ReceiveQueue::Message& request) {
  MessageReader message(request.bytes);
  const bool declined = message.envelope().type == MessageType::decline;
  message.expect({declined ? MessageType::decline : MessageType::request, to_.index, request.rank,
                  header_.envelope.sequence});
  const Box wanted = declined ? box_ : message.get<Box>();
  message.expect_end();

  const Distribution& distribution = field_->distribution;
  if (!is_inside(wanted, box_)) throw Error("it asks for sites that this rank does not hold");
  unrequested_sites_ -= distribution.sites_in(wanted);
  if (unrequested_sites_ < 0) throw Error("its group asks for some sites twice");
  is_taken_ = true;
  will_be_acknowledged_ = message.envelope().with_acknowledgement;
  if (declined) return;
  replies_.emplace_back(request.rank,
                        PacketWriter(header_, distribution.runs(wanted), packet_bytes_));
}

bool Delivery::advance(Reply& reply) {
  if (reply.writer.done()) return false;
  std::optional<std::string> buffer = reply.in_flight.reclaim();
  if (reply.in_flight.size() == packet_window) return false;
  to_.link->post(reply.in_flight,
                 reply.writer.next(field_->records, std::move(buffer).value_or("")), reply.rank,
                 packet_tag(header_.envelope.sequence));
  return true;
}

}  // namespace

Sender::Sender(StreamContext& context) : context_(context), streams_(context.groups.count()) {
  context_.check_deliveries = [this] { fields_in_flight(); };
}

void Sender::send(const std::vector<GroupIndex>& to, const FieldDescription& field,
                  const Distribution& distribution, SharedRecords records,
                  const SendOptions& options) {
  const Groups& groups = context_.groups;
  const Communicator& ranks = context_.ranks;
  Offer offer{groups.own_index(),
              0,
              field,
              distribution,
              options.mode,
              static_cast<bool>(options.on_acknowledged)};
  offer.field.type.element = options.wire_element.value_or(field.type.element);
  ranks.agree([&] {
    explain_errors(fmt::format("{} cannot send \"{}\"", groups.own().name, field.name), [&] {
      check_destinations(to);
      context_.check_records(field.type, distribution, records.bytes.size());
      if (!field.type.converts_to(offer.field.type)) {
        throw Error(fmt::format("a {} cannot travel as a {}", describe(field.type),
                                describe(offer.field.type)));
      }
      offer.field.type.validate();
    });
  });

  // Once every rank has a free slot, nothing can keep one of them from serving the offer.
  wait_for_slots(context_.options.fields_in_flight - 1);

  if (options.mode == TransferMode::serial) {
    const auto whole = std::make_shared<const HostBuffer>(
        gather_on_leader(ranks, distribution, field.type.bytes(), records.bytes));
    records = {whole->bytes(), whole};
    offer.distribution = on_leader(distribution);
  }
  const auto staged = std::make_shared<const StagedField>(
      StagedField{field.name,
                  offer.distribution,
                  {field.type, offer.distribution, ranks.rank(), records.bytes},
                  std::move(records.owner)});

  ++fields_sent_;
  const std::set<GroupIndex> destinations(to.begin(), to.end());
  if (offer.takes_acknowledgement && context_.acknowledgements) {
    std::vector<Acknowledgements::Receipt> receipts;
    receipts.reserve(destinations.size());
    for (const GroupIndex group : destinations)
      receipts.push_back({group, streams_[group].offered});
    context_.acknowledgements->expect(field.name, receipts, options.on_acknowledged,
                                      context_.courier);
  }
  for (const GroupIndex group : destinations) {
    offer.sequence = streams_[group].offered++;
    if (context_.board) context_.board->post_offer(group, offer);
    const PacketHeader header{{MessageType::packet, offer.from, ranks.rank(), offer.sequence},
                              offer.field.type,
                              distribution.subset};
    const auto delivery = std::make_shared<SharedTransfer>(std::make_unique<Delivery>(
        staged,
        Delivery::Destination{group, groups[group].name, context_.links[group],
                              context_.acknowledgements.get()},
        header, context_.options.packet_bytes));
    in_flight_.push_back({fields_sent_, group, offer.sequence, delivery});
    context_.courier.add(delivery);
  }
}

bool Sender::can_send() {
  context_.courier.advance_if_threadless();
  int fields = 0;
  context_.ranks.agree([&] { fields = fields_in_flight(); });
  return !context_.ranks.any(fields >= context_.options.fields_in_flight);
}

void Sender::end_stream(GroupIndex to) {
  context_.check_group(to);
  Stream& stream = streams_[to];
  if (!std::exchange(stream.ended, true) && context_.board) {
    context_.board->post_end(to, stream.offered);
  }
}

void Sender::wait_for_slots(int fields_left) {
  // The leader goes first, as it alone can tell that a wait is hopeless. Its slots come free only
  // when the receivers have chosen the fields, and then the other ranks' soon will.
  for (const bool leaders_turn : {true, false}) {
    context_.ranks.agree([&] {
      if (context_.ranks.is_leader() != leaders_turn) return;
      WatchedWait wait(context_, [this] { return wait_note(); });
      std::uint64_t steps_seen = 0;
      while (fields_in_flight() > fields_left) {
        std::uint64_t steps = 0;
        for (const InFlight& sent : in_flight_) steps += sent.delivery->steps();
        if (std::exchange(steps_seen, steps) != steps) wait.note_progress();
        wait.keep_waiting();
      }
    });
  }
}

int Sender::fields_in_flight() {
  if (context_.acknowledgements) context_.acknowledgements->check();
  std::set<std::uint64_t> fields;
  for (auto sent = in_flight_.begin(); sent != in_flight_.end();) {
    if (sent->delivery->is_over()) {
      sent->delivery->check();
      ++streams_[sent->to].delivered;
      sent = in_flight_.erase(sent);
    } else {
      fields.insert(sent++->field);
    }
  }
  return static_cast<int>(fields.size());
}

void Sender::check_destinations(const std::vector<GroupIndex>& to) const {
  if (to.empty()) throw Error("no group is named to receive it");
  for (const GroupIndex group : to) {
    context_.check_group(group);
    if (streams_[group].ended) {
      throw Error(fmt::format("the stream to {} has ended", context_.groups[group].name));
    }
    for (const InFlight& sent : in_flight_) {
      const bool holds_tags = sent.to == group && !sent.delivery->is_over() &&
                              streams_[group].offered - sent.sequence == tag_pairs;
      if (!holds_tags) continue;
      throw Error(fmt::format("it still waits for {}, which was sent {} fields ago",
                              sent.delivery->awaited(), tag_pairs));
    }
  }
}

WaitNote Sender::wait_note() const {
  WaitNote note{WaitNote::Reason::free_slot};
  for (const InFlight& sent : in_flight_) {
    note.awaited.push_back({static_cast<std::uint64_t>(sent.to), streams_[sent.to].delivered});
    note.description += (note.description.empty() ? "" : ", ") + sent.delivery->awaited();
  }
  return note;
}

}  // namespace modqcd::comm

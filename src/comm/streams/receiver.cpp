#include "comm/streams/receiver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "comm/communicator.hpp"
#include "comm/message_queues.hpp"
#include "comm/streams/courier.hpp"
#include "comm/streams/offer.hpp"
#include "comm/streams/packets.hpp"
#include "comm/streams/serial_mode.hpp"
#include "comm/streams/watched_wait.hpp"

namespace modqcd::comm {
namespace {

/// The receiver's end of one transfer, on one rank: asks each sending rank for the overlap of their
/// boxes, and unpacks what comes.
class Reception : public Transfer {
 public:
  /// `link` leads to the sending group, and `answer` is the envelope of this rank's requests.
  Reception(const Offer& offer, std::string sender_name, std::shared_ptr<const Link> link,
            const Envelope& answer, const Box& own_box, LocalRecords<std::byte> records);

  void begin() override;
  /// Errors name the sender and the field.
  bool advance() override;
  [[nodiscard]] bool done() override { return awaited_ranks_ == 0 && requests_.flush(); }
  [[nodiscard]] std::string awaited() const override;

 private:
  std::string field_name_;
  std::string sender_name_;
  std::shared_ptr<const Link> link_;
  LocalRecords<std::byte> records_;
  int request_tag_;
  std::vector<std::pair<int, std::string>> unposted_;  ///< requests, each after its sending rank
  SendQueue requests_;
  ReceiveQueue packets_;
  std::map<int, PacketReader> readers_;  ///< by sending rank
  int awaited_ranks_ = 0;
};

Reception::Reception(const Offer& offer, std::string sender_name, std::shared_ptr<const Link> link,
                     const Envelope& answer, const Box& own_box, LocalRecords<std::byte> records)
    : field_name_(offer.field.name),
      sender_name_(std::move(sender_name)),
      link_(std::move(link)),
      records_(std::move(records)),
      request_tag_(request_tag(offer.sequence)),
      packets_(link_->listen(packet_tag(offer.sequence))) {
  const Distribution& senders = offer.distribution;
  // A sending leader that holds no sites gets no request, so a decline tells it that its offer has
  // been taken.
  if (answer.rank == 0 && senders.sites_in(senders.boxes.front()) == 0) {
    Envelope decline = answer;
    decline.type = MessageType::decline;
    unposted_.emplace_back(0, MessageWriter(decline).finish());
  }
  for (int rank = 0; rank < senders.ranks(); ++rank) {
    const Box overlap = intersection(own_box, senders.boxes[rank]);
    if (senders.sites_in(overlap) == 0) continue;

    const PacketHeader header{
        {MessageType::packet, offer.from, rank, offer.sequence}, offer.field.type, senders.subset};
    readers_.try_emplace(rank, header, senders.runs(overlap));
    ++awaited_ranks_;

    MessageWriter request(answer);
    request.put(overlap);
    unposted_.emplace_back(rank, std::move(request).finish());
  }
}

void Reception::begin() {
  for (auto& [rank, request] : std::exchange(unposted_, {}))
    link_->post(requests_, std::move(request), rank, request_tag_);
}

bool Reception::advance() {
  auto packet = packets_.poll();
  if (!packet) return false;
  try {
    const auto reader = readers_.find(packet->rank);
    if (reader == readers_.end()) throw Error("a packet came that was not requested");
    reader->second.read(packet->bytes, records_);
    if (reader->second.done()) --awaited_ranks_;
  } catch (const Error& fault) {
    throw Error(fmt::format("cannot receive \"{}\" from {}, rank {}: {}", field_name_, sender_name_,
                            packet->rank, fault.what()));
  }
  packets_.recycle(std::move(packet->bytes));
  return true;
}

std::string Reception::awaited() const {
  const auto late =
      std::ranges::find_if(readers_, [](const auto& reader) { return !reader.second.done(); });
  return fmt::format("{}, rank {}, to deliver \"{}\"", sender_name_,
                     late == readers_.end() ? 0 : late->first, field_name_);
}

std::string describe_sites(const Distribution& distribution) {
  constexpr std::array subsets{"", "the even sites of ", "the odd sites of "};
  return fmt::format("{}a {} lattice", subsets.at(static_cast<std::size_t>(distribution.subset)),
                     to_string(distribution.lattice));
}

void check_match(const Offer& offer, const RecordType& type, const Distribution& distribution) {
  if (!offer.field.type.converts_to(type)) {
    throw Error(fmt::format("its type is {}, but {} is expected", describe(offer.field.type),
                            describe(type)));
  }
  if (offer.distribution.lattice != distribution.lattice ||
      offer.distribution.subset != distribution.subset) {
    throw Error(fmt::format("it lives on {}, but one on {} is expected",
                            describe_sites(offer.distribution), describe_sites(distribution)));
  }
}

bool admits(const OfferFilter& filter, GroupIndex group) {
  return filter.from.empty() || std::ranges::count(filter.from, group) > 0;
}

}  // namespace

PendingReceive::State::~State() {
  if (reception) reception->abandon();
}

std::optional<Offer> Receiver::probe(const OfferFilter& filter) {
  context_.courier.advance_if_threadless();
  return leaders_choice([&] { return await_match(filter, [] { return false; }); });
}

std::optional<Offer> Receiver::wait_for_offer(const OfferFilter& filter) {
  return leaders_choice([&] {
    WatchedWait wait(context_, [&] { return wait_note(filter); });
    return await_match(filter, [&] { return wait.keep_waiting(); });
  });
}

std::vector<Offer> Receiver::drain() {
  const auto next = [this] {
    WatchedWait wait(context_, [this] {
      return WaitNote{.description = context_.groups.names(open_sources({}), "and") + " to finish"};
    });
    return await_match({}, [&] { return wait.keep_waiting(); });
  };
  std::vector<Offer> declined;
  while (auto offer = leaders_choice(next)) {
    decline(*offer);
    declined.push_back(std::move(*offer));
  }
  return declined;
}

void Receiver::decline(const Offer& offer) {
  take(offer);
  if (!context_.board) return;
  const std::string message = MessageWriter(answer_to(offer, MessageType::decline)).finish();
  SendQueue declines;
  for (int rank = 0; rank < offer.distribution.ranks(); ++rank) {
    if (rank > 0 && offer.distribution.sites_in(offer.distribution.boxes[rank]) == 0) continue;
    context_.links[offer.from]->post(declines, message, rank, request_tag(offer.sequence));
  }
  wait_until([&] { return declines.flush(); });
}

void Receiver::acknowledge(const Offer& offer) {
  if (!acknowledges_) {
    throw InputError(fmt::format(
        "{} cannot acknowledge \"{}\": call promise_acknowledgements before taking any field",
        context_.groups.own().name, offer.field.name));
  }
  // This also holds the leader back until every rank has said that it is done with the field.
  if (context_.ranks.any(context_.board && context_.board->is_pending(offer))) decline(offer);
  context_.ranks.agree([&] {
    if (!context_.acknowledgements || !offer.takes_acknowledgement) return;
    context_.acknowledgements->post(offer);
    WatchedWait wait(context_, [&] {
      return WaitNote{.description =
                          fmt::format("{} to note that \"{}\" is acknowledged",
                                      context_.groups[offer.from].name, offer.field.name)};
    });
    while (!context_.acknowledgements->flush()) wait.keep_waiting();
  });
}

void Receiver::promise_acknowledgements() {
  if (has_taken_offers_ && !acknowledges_) {
    throw InputError(context_.groups.own().name +
                     " must promise acknowledgements before it receives or declines any field");
  }
  acknowledges_ = true;
}

SiteRecords Receiver::allocate(const Offer& offer, const RecordType& type,
                               const Distribution& distribution) {
  SiteRecords records;
  context_.ranks.agree([&] {
    explain_errors(cannot_receive(offer), [&] {
      check_match(offer, type, distribution);
      context_.check_layout(type, distribution);
      if (distribution.subset != SiteSubset::all) throw Error("one parity does not fill a box");
      records = SiteRecords(distribution.boxes[context_.ranks.rank()], type.bytes());
    });
  });
  return records;
}

std::unique_ptr<PendingReceive::State> Receiver::start(const Offer& offer, const RecordType& type,
                                                       const Distribution& distribution,
                                                       std::span<std::byte> records, Turn turn) {
  const Communicator& ranks = context_.ranks;
  ranks.agree([&] {
    explain_errors(cannot_receive(offer), [&] {
      check_match(offer, type, distribution);
      context_.check_records(type, distribution, records.size());
    });
  });

  auto pending = std::make_unique<PendingReceive::State>();
  pending->receiver = this;
  Distribution arrival = distribution;
  if (offer.mode == TransferMode::serial) {
    const auto whole =
        std::make_shared<HostBuffer>(gateway_buffer(ranks, distribution, type.bytes()));
    pending->conclude = [=] {
      scatter_from_leader(ranks, distribution, type.bytes(), whole->bytes(), records);
    };
    arrival = on_leader(distribution);
    records = whole->bytes();
  }

  take(offer);
  ++unsettled_;
  pending->reception = std::make_shared<SharedTransfer>(
      std::make_unique<Reception>(
          offer, context_.groups[offer.from].name, context_.links[offer.from],
          answer_to(offer, MessageType::request), arrival.boxes[ranks.rank()],
          LocalRecords(type, arrival, ranks.rank(), records)),
      turn == Turn::queued ? last_queued_.lock() : nullptr);
  if (turn == Turn::queued) last_queued_ = pending->reception;
  return pending;
}

bool Receiver::has_arrived(PendingReceive::State& pending) {
  context_.courier.advance_if_threadless();
  return !context_.ranks.any(pending.reception && !pending.reception->is_over());
}

void Receiver::complete(PendingReceive::State& pending) {
  if (!pending.reception) return;
  SharedTransfer& reception = *pending.reception;
  context_.ranks.agree([&] {
    WatchedWait wait(context_, [&] { return WaitNote{.description = reception.awaited()}; });
    for (std::uint64_t steps_seen = 0; !reception.is_over();) {
      reception.advance();
      if (const std::uint64_t steps = reception.steps(); steps != steps_seen) {
        steps_seen = steps;
        wait.restart();
      } else {
        context_.check_deliveries();
        wait.keep_waiting();
      }
    }
    reception.check();
  });
  pending.seconds = reception.seconds();
  pending.reception.reset();
  --unsettled_;
  if (pending.conclude) std::exchange(pending.conclude, {})();
}

Envelope Receiver::answer_to(const Offer& offer, MessageType type) const {
  return {type, context_.groups.own_index(), context_.ranks.rank(), offer.sequence,
          acknowledges_ && offer.takes_acknowledgement};
}

std::string Receiver::cannot_receive(const Offer& offer) const {
  return fmt::format("{} cannot receive \"{}\" from {}", context_.groups.own().name,
                     offer.field.name, context_.groups[offer.from].name);
}

std::vector<GroupIndex> Receiver::open_sources(const OfferFilter& filter) const {
  std::vector<GroupIndex> open;
  for (GroupIndex group = 0; group < context_.groups.count(); ++group) {
    if (context_.board->is_open(group) && admits(filter, group)) open.push_back(group);
  }
  return open;
}

const Offer* Receiver::oldest_match(const OfferFilter& filter) const {
  const std::list<Offer>& pending = context_.board->pending();
  const auto found = std::ranges::find_if(pending, [&](const Offer& offer) {
    return admits(filter, offer.from) && (!filter.accepts || filter.accepts(offer));
  });
  return found == pending.end() ? nullptr : &*found;
}

WaitNote Receiver::wait_note(const OfferFilter& filter) const {
  const bool takes_any = filter.from.empty() && !filter.accepts;
  WaitNote note{takes_any ? WaitNote::Reason::offer_from_any : WaitNote::Reason::offer_from_named};
  const std::vector<GroupIndex> sources = open_sources(filter);
  note.description = filter.wanted + " from " + context_.groups.names(sources, "or");
  for (const GroupIndex group : sources) {
    note.awaited.push_back({static_cast<std::uint64_t>(group), context_.board->offers_from(group)});
  }
  return note;
}

/// Leader only.
const Offer* Receiver::await_match(const OfferFilter& filter,
                                   const std::function<bool()>& keep_waiting) {
  for (const GroupIndex group : filter.from) context_.check_group(group);
  do {
    context_.check_deliveries();
    context_.board->update();
    if (const Offer* offer = oldest_match(filter)) return offer;
  } while (!open_sources(filter).empty() && keep_waiting());
  return nullptr;
}

/// Tells all ranks what `choose` returns on the leader.
std::optional<Offer> Receiver::leaders_choice(const std::function<const Offer*()>& choose) {
  std::string choice;
  context_.ranks.agree([&] {
    context_.check_deliveries();
    if (const Offer* offer = context_.board ? choose() : nullptr) choice = encode_offer(*offer);
  });
  choice = context_.ranks.broadcast_text(std::move(choice));
  if (choice.empty()) return std::nullopt;
  MessageReader message(choice);
  return decode_offer(message, context_.groups[message.envelope().group].size());
}

void Receiver::take(const Offer& offer) {
  context_.ranks.agree([&] {
    if (context_.board) context_.board->take(offer);
  });
  has_taken_offers_ = true;
}

}  // namespace modqcd::comm

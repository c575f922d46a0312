#include "comm/streams.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

#include "base/errors.hpp"
#include "comm/mpi_handles.hpp"
#include "comm/stream/courier.hpp"
#include "comm/stream/gateway.hpp"
#include "comm/stream/offer_board.hpp"
#include "comm/stream/reception.hpp"
#include "comm/stream/watched_wait.hpp"

namespace modqcd::comm {
namespace {

constexpr std::size_t largest_packet_bytes = std::size_t{1} << 26;

/// For a group that has done its work, and waits for the others however long they take.
constexpr StreamOptions endless_patience{.report_after_seconds =
                                             std::numeric_limits<double>::infinity()};

void check_options(const StreamOptions& options) {
  if (options.fields_in_flight < 1) throw InputError("fields in flight must be at least 1");
  if (options.packet_bytes < 1 || options.packet_bytes > largest_packet_bytes) {
    throw InputError("the packet size must be from 1 byte to 64 MiB");
  }
}

/// Runs `check`, and puts `context` before the message of its Error.
template <class Check>
void explain_errors(const std::string& context, Check check) {
  try {
    check();
  } catch (const Error& fault) {
    throw Error(context + ": " + fault.what(), fault.status());
  }
}

void check_layout(const Communicator& ranks, const RecordType& type,
                  const Distribution& distribution) {
  type.validate();
  distribution.validate();
  if (distribution.ranks() != ranks.size()) {
    throw Error(fmt::format("it is laid out for {} ranks, but the group has {}",
                            distribution.ranks(), ranks.size()));
  }
}

std::size_t own_bytes(const Communicator& ranks, const RecordType& type,
                      const Distribution& distribution) {
  return distribution.sites_in(distribution.boxes[ranks.rank()]) * type.bytes();
}

void check_records(const Communicator& ranks, const RecordType& type,
                   const Distribution& distribution, std::size_t bytes) {
  check_layout(ranks, type, distribution);
  if (const std::size_t needed = own_bytes(ranks, type, distribution); bytes != needed) {
    throw Error(
        fmt::format("rank {} gives {} bytes, but its sites take {}", ranks.rank(), bytes, needed));
  }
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

}  // namespace

SharedRecords share(SiteRecords records) {
  return share(std::make_shared<const SiteRecords>(std::move(records)));
}

SharedRecords share(const std::shared_ptr<const SiteRecords>& records) {
  return {records->bytes(), records};
}

struct Streams::State {
  /// One stream out of this group.
  struct Outflow {
    std::uint64_t fields = 0;
    bool ended = false;
  };

  State(Groups all_groups, const StreamOptions& stream_options)
      : groups(std::move(all_groups)),
        ranks(groups.communicator()),
        options(stream_options),
        outflows(groups.count()) {
    groups.world().agree([this] { check_options(options); });
    if (auto leaders = groups.join_leaders())
      board = std::make_unique<OfferBoard>(groups, *leaders);
    links = groups.join_groups();
  }

  void check_group(GroupIndex group) const {
    if (group < 0 || group >= groups.count()) {
      throw Error(fmt::format("there is no group with index {}", group));
    }
  }

  void check_destinations(const std::vector<GroupIndex>& to) const {
    for (const GroupIndex group : to) {
      check_group(group);
      if (outflows[group].ended) {
        throw Error(fmt::format("the stream to {} has ended", groups[group].name));
      }
    }
  }

  [[nodiscard]] std::string cannot_receive(const Offer& offer) const {
    return fmt::format("{} cannot receive \"{}\" from {}", groups.own().name, offer.field.name,
                       groups[offer.from].name);
  }

  /// Not collective.
  void wait_for_deliveries(int fields_left, const StreamOptions& patience) const {
    WatchedWait wait(groups, patience, [this] { return courier.awaited(); });
    while (courier.fields_in_flight() > fields_left) wait.after_poll(false);
    courier.check();
  }

  [[nodiscard]] std::vector<GroupIndex> sources(const OfferFilter& filter) const {
    for (const GroupIndex group : filter.from) check_group(group);
    if (!filter.from.empty()) return filter.from;
    std::vector<GroupIndex> all(groups.count());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  /// Leader only.
  [[nodiscard]] const Offer* oldest_match(const OfferFilter& filter) const {
    const auto found = std::ranges::find_if(board->pending(), [&](const Offer& offer) {
      return (filter.from.empty() || std::ranges::count(filter.from, offer.from) > 0) &&
             (!filter.accepts || filter.accepts(offer));
    });
    return found == board->pending().end() ? nullptr : &*found;
  }

  /// Leader only.
  [[nodiscard]] const Offer* await_match(const OfferFilter& filter,
                                         const StreamOptions& patience) const {
    std::vector<GroupIndex> open = sources(filter);
    WatchedWait wait(groups, patience, [&] {
      std::string names;
      for (const GroupIndex group : open)
        names += (names.empty() ? "" : " or ") + groups[group].name;
      return "a field from " + names;
    });
    for (;; wait.after_poll(false)) {
      courier.check();
      board->update();
      if (const Offer* offer = oldest_match(filter)) return offer;
      std::erase_if(open, [this](GroupIndex group) { return !board->is_open(group); });
      if (open.empty()) return nullptr;
    }
  }

  /// Tells all ranks what `choose` returns on the leader.
  [[nodiscard]] std::optional<Offer> leaders_choice(
      const std::function<const Offer*()>& choose) const {
    std::string choice;
    ranks.agree([&] {
      courier.check();
      if (const Offer* offer = board ? choose() : nullptr) choice = encode_offer(*offer);
    });
    choice = ranks.broadcast_text(std::move(choice));
    if (choice.empty()) return std::nullopt;
    MessageReader message(choice);
    return decode_offer(message);
  }

  /// Takes an offer off the leader's board.
  void claim(const Offer& offer) const {
    ranks.agree([&] {
      if (board) board->remove(offer);
    });
  }

  void fetch(const Offer& offer, const RecordType& type, const Distribution& distribution,
             std::span<std::byte> records) const {
    ranks.agree([&] {
      Reception reception(offer, groups[offer.from].name, links[offer.from], groups.own_index(),
                          distribution.boxes[ranks.rank()],
                          {type, distribution, ranks.rank(), records});
      WatchedWait wait(groups, options, [&] { return reception.awaited(); });
      while (!reception.done()) {
        courier.check();
        wait.after_poll(reception.advance());
      }
    });
  }

  Groups groups;
  Communicator ranks;
  StreamOptions options;
  std::vector<Outflow> outflows;
  std::unique_ptr<OfferBoard> board;  ///< on the leader
  std::vector<Communicator> links;
  Courier courier;
};

Streams::Streams(const Groups& groups, const StreamOptions& options)
    : state_(std::make_unique<State>(groups, options)) {}

Streams::Streams(Streams&&) noexcept = default;
Streams& Streams::operator=(Streams&&) noexcept = default;
Streams::~Streams() = default;

void Streams::send(const std::vector<GroupIndex>& to, const FieldDescription& field,
                   const Distribution& distribution, SharedRecords records,
                   const SendOptions& options) {
  State& state = *state_;
  const Communicator& ranks = state.ranks;
  Offer offer{state.groups.own_index(), 0, field, distribution, options.mode};
  offer.field.type.element = options.wire_element.value_or(field.type.element);

  // Once every rank has a free slot, nothing can keep one of them from serving the offer.
  ranks.agree([&] {
    explain_errors(fmt::format("{} cannot send \"{}\"", state.groups.own().name, field.name), [&] {
      state.check_destinations(to);
      check_records(ranks, field.type, distribution, records.bytes.size());
      offer.field.type.validate();
      check_match(offer, field.type, distribution);
    });
    state.wait_for_deliveries(state.options.fields_in_flight - 1, state.options);
  });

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

  for (const GroupIndex group : std::set(to.begin(), to.end())) {
    offer.sequence = state.outflows[group].fields++;
    if (state.board) state.board->post_offer(group, offer);
    const PacketHeader header{{MessageType::packet, offer.from, ranks.rank(), offer.sequence},
                              offer.field.type,
                              distribution.subset};
    state.courier.add(std::make_shared<Delivery>(
        staged, Delivery::Destination{group, state.groups[group].name, state.links[group]}, header,
        state.options.packet_bytes));
  }
}

bool Streams::can_send() {
  state_->courier.advance_if_threadless();
  return !state_->ranks.any(state_->courier.fields_in_flight() >= state_->options.fields_in_flight);
}

void Streams::flush() {
  state_->ranks.agree([this] { state_->wait_for_deliveries(0, state_->options); });
}

void Streams::end_stream(GroupIndex to) {
  state_->check_group(to);
  State::Outflow& outflow = state_->outflows[to];
  if (!std::exchange(outflow.ended, true) && state_->board) {
    state_->board->post_end(to, outflow.fields);
  }
}

std::vector<Offer> Streams::pending_offers() {
  if (!state_->board) throw Error("only a group's leader sees the pending offers");
  state_->courier.advance_if_threadless();
  state_->courier.check();
  state_->board->update();
  return {state_->board->pending().begin(), state_->board->pending().end()};
}

std::optional<Offer> Streams::probe(const OfferFilter& filter) {
  state_->courier.advance_if_threadless();
  return state_->leaders_choice([&] {
    state_->board->update();
    return state_->oldest_match(filter);
  });
}

std::optional<Offer> Streams::wait_for_offer(const OfferFilter& filter) {
  return state_->leaders_choice([&] { return state_->await_match(filter, state_->options); });
}

SiteRecords Streams::receive(const Offer& offer, const RecordType& type,
                             const Distribution& distribution) {
  SiteRecords records;
  state_->ranks.agree([&] {
    explain_errors(state_->cannot_receive(offer), [&] {
      check_layout(state_->ranks, type, distribution);
      check_match(offer, type, distribution);
      if (distribution.subset != SiteSubset::all) throw Error("one parity does not fill a box");
      records = SiteRecords(distribution.boxes[state_->ranks.rank()], type.bytes());
    });
  });
  receive_into(offer, type, distribution, records.bytes());
  return records;
}

void Streams::receive_into(const Offer& offer, const RecordType& type,
                           const Distribution& distribution, std::span<std::byte> records) {
  const Communicator& ranks = state_->ranks;
  ranks.agree([&] {
    explain_errors(state_->cannot_receive(offer), [&] {
      check_match(offer, type, distribution);
      check_records(ranks, type, distribution, records.size());
    });
  });
  state_->claim(offer);

  if (offer.mode == TransferMode::parallel)
    return state_->fetch(offer, type, distribution, records);
  HostBuffer whole = gateway_buffer(ranks, distribution, type.bytes());
  state_->fetch(offer, type, on_leader(distribution), whole.bytes());
  scatter_from_leader(ranks, distribution, type.bytes(), whole.bytes(), records);
}

void Streams::decline(const Offer& offer) {
  state_->claim(offer);
  if (!state_->board) return;
  const std::string message =
      MessageWriter({MessageType::decline, state_->groups.own_index(), 0, offer.sequence}).finish();
  Requests requests;
  for (int rank = 0; rank < offer.distribution.ranks(); ++rank) {
    if (offer.distribution.sites_in(offer.distribution.boxes[rank]) == 0) continue;
    requests.send(std::as_bytes(std::span(message)), rank, request_tag(offer.sequence),
                  native(state_->links[offer.from]));
  }
  requests.wait();
}

std::vector<Offer> Streams::finish() {
  for (GroupIndex group = 0; group < state_->groups.count(); ++group) end_stream(group);
  std::vector<Offer> declined;
  while (auto offer =
             state_->leaders_choice([&] { return state_->await_match({}, endless_patience); })) {
    decline(*offer);
    declined.push_back(std::move(*offer));
  }
  state_->ranks.agree([this] {
    state_->wait_for_deliveries(0, endless_patience);
    if (state_->board) wait_until([this] { return state_->board->flush(); });
  });
  return declined;
}

}  // namespace modqcd::comm

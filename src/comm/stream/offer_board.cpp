#include "comm/stream/offer_board.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "comm/mpi_handles.hpp"
#include "comm/stream/wire.hpp"

namespace modqcd::comm {
namespace {

/// Offers and ends share it, so that an end cannot overtake an offer.
constexpr int announcement_tag = 0;

}  // namespace

OfferBoard::OfferBoard(const Groups& groups, Communicator leaders)
    : groups_(groups),
      leaders_(std::move(leaders)),
      incoming_(native(leaders_), announcement_tag),
      sources_(groups.count()) {}

void OfferBoard::post_offer(GroupIndex to, const Offer& offer) {
  outgoing_.post(encode_offer(offer), to, announcement_tag, native(leaders_));
  if (to == groups_.own_index()) ++unread_from_self_;
  outgoing_.flush();
}

void OfferBoard::post_end(GroupIndex to, std::uint64_t fields_sent) {
  MessageWriter end({MessageType::end_of_stream, groups_.own_index(), 0, fields_sent});
  outgoing_.post(std::move(end).finish(), to, announcement_tag, native(leaders_));
  if (to == groups_.own_index()) ++unread_from_self_;
  outgoing_.flush();
}

bool OfferBoard::update() {
  bool any = false;
  while (const auto announcement = incoming_.poll()) {
    try {
      take(*announcement);
    } catch (const Error& fault) {
      throw Error(fmt::format("cannot receive from {}: {}", groups_[announcement->rank].name,
                              fault.what()));
    }
    any = true;
  }
  return any;
}

void OfferBoard::take(const ReceiveQueue::Message& announcement) {
  const GroupIndex from = announcement.rank;
  Source& source = sources_[from];
  if (from == groups_.own_index()) --unread_from_self_;

  MessageReader message(announcement.bytes);
  if (source.ended) throw Error("a message came after the end of its stream");
  source.ended = message.envelope().type == MessageType::end_of_stream;
  message.expect(
      {source.ended ? MessageType::end_of_stream : MessageType::offer, from, 0, source.offers});
  if (source.ended) return message.expect_end();

  Offer offer = decode_offer(message);
  if (offer.distribution.ranks() != groups_[from].size()) {
    throw Error(fmt::format("the offer of \"{}\" has {} boxes, but the group has {} ranks",
                            offer.field.name, offer.distribution.ranks(), groups_[from].size()));
  }
  pending_.push_back(std::move(offer));
  ++source.offers;
}

void OfferBoard::remove(const Offer& offer) {
  const auto found = std::ranges::find_if(pending_, [&](const Offer& candidate) {
    return candidate.from == offer.from && candidate.sequence == offer.sequence;
  });
  if (found == pending_.end()) {
    throw Error(fmt::format("\"{}\" from {} has been received or declined already",
                            offer.field.name, groups_[offer.from].name));
  }
  pending_.erase(found);
}

bool OfferBoard::is_open(GroupIndex from) const {
  return from == groups_.own_index() ? unread_from_self_ > 0 : !sources_[from].ended;
}

}  // namespace modqcd::comm

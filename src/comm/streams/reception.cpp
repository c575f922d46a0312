#include "comm/streams/reception.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "comm/mpi_handles.hpp"

namespace modqcd::comm {

Reception::Reception(const Offer& offer, std::string sender_name, Communicator link,
                     GroupIndex own_group, const Box& own_box, LocalRecords<std::byte> records)
    : field_name_(offer.field.name),
      sender_name_(std::move(sender_name)),
      link_(std::move(link)),
      records_(std::move(records)),
      packets_(native(link_), packet_tag(offer.sequence)) {
  const Distribution& senders = offer.distribution;
  // No request would tell a leader without sites that its offer has been taken.
  if (link_.is_leader() && senders.sites_in(senders.boxes.front()) == 0) {
    requests_.post(MessageWriter({MessageType::decline, own_group, 0, offer.sequence}).finish(), 0,
                   request_tag(offer.sequence), native(link_));
  }
  for (int rank = 0; rank < senders.ranks(); ++rank) {
    const Box overlap = intersection(own_box, senders.boxes[rank]);
    if (senders.sites_in(overlap) == 0) continue;

    const PacketHeader header{
        {MessageType::packet, offer.from, rank, offer.sequence}, offer.field.type, senders.subset};
    readers_.try_emplace(rank, header, senders.runs(overlap));
    ++awaited_ranks_;

    MessageWriter request({MessageType::request, own_group, link_.rank(), offer.sequence});
    request.put(overlap);
    requests_.post(std::move(request).finish(), rank, request_tag(offer.sequence), native(link_));
  }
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

}  // namespace modqcd::comm

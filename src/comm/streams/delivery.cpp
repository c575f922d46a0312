#include "comm/streams/delivery.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/errors.hpp"
#include "comm/mpi_handles.hpp"

namespace modqcd::comm {
namespace {

/// Packets in flight to one rank. Few enough to stay in the cache, and to bound the memory.
constexpr std::size_t packet_window = 4;

}  // namespace

Delivery::Delivery(std::shared_ptr<const StagedField> field, Destination to,
                   const PacketHeader& header, std::size_t packet_bytes)
    : field_(std::move(field)),
      to_(std::move(to)),
      header_(header),
      packet_bytes_(packet_bytes),
      box_(field_->distribution.boxes[header.envelope.rank]),
      unrequested_sites_(field_->distribution.sites_in(box_)),
      requests_(native(to_.link), request_tag(header.envelope.sequence)) {}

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
  return progress;
}

std::string Delivery::awaited() const {
  return fmt::format("{} to receive \"{}\"", to_.name, field_->name);
}

/// The leader watches the group's waits, so it hears of each field even if it holds none of it.
bool Delivery::expects_requests() const {
  return unrequested_sites_ > 0 || (to_.link.is_leader() && !is_taken_);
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
  if (declined) return;
  replies_.emplace_back(request.rank,
                        PacketWriter(header_, distribution.runs(wanted), packet_bytes_));
}

bool Delivery::advance(Reply& reply) {
  if (reply.writer.done()) return false;
  std::optional<std::string> buffer = reply.in_flight.reclaim();
  if (reply.in_flight.size() == packet_window) return false;
  reply.in_flight.post(reply.writer.next(field_->records, std::move(buffer).value_or("")),
                       reply.rank, packet_tag(header_.envelope.sequence), native(to_.link));
  return true;
}

}  // namespace modqcd::comm

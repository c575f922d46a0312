// A WholeObject goes from leader to leader, as a row of pages that stand in for sites.
// The offer's metadata gives its length.
#include "run/object_transfer.hpp"

#include <memory>
#include <span>

#include "tasks/host_objects.hpp"

namespace modqcd {
namespace {

constexpr comm::RecordType page{comm::FieldKind::user, comm::Element::byte, 4096};

comm::Distribution pages_on_leader(std::size_t bytes, const comm::Communicator& ranks) {
  comm::Distribution pages;
  pages.lattice = {static_cast<int>(bytes / page.bytes() + 1), 1, 1, 1};
  pages.boxes.resize(ranks.size());
  pages.boxes.front() = {{}, pages.lattice};
  return pages;
}

comm::Distribution records_of(const ObjectType& type, const Lattice& lattice) {
  if (!type.is_by_slice) return lattice.decomposition;
  comm::Distribution slices;
  slices.lattice = {1, 1, 1, lattice.extents()[time_direction]};
  for (int rank = 0; rank < lattice.communicator.size(); ++rank) {
    slices.boxes.push_back(slices_of(rank, lattice));
  }
  return slices;
}

}  // namespace

void send_object(const std::any& object, const ObjectType& type, const std::string& name,
                 comm::GroupIndex to, const Lattice& lattice, comm::Streams& streams) {
  if (!type.whole) {
    streams.send({to}, {name, type.record}, records_of(type, lattice),
                 comm::share(type.pack(object)));
    return;
  }
  const comm::Communicator& ranks = lattice.communicator;
  const auto bytes = std::make_shared<std::string>();
  if (ranks.is_leader()) *bytes = type.whole->pack(object);
  const std::string length = ranks.broadcast_text(std::to_string(bytes->size()));
  const comm::Distribution pages = pages_on_leader(std::stoull(length), ranks);
  if (ranks.is_leader()) bytes->resize(pages.sites() * page.bytes());
  streams.send({to}, {name, page, length}, pages, {std::as_bytes(std::span(*bytes)), bytes});
}

std::any receive_object(const comm::Offer& offer, const ObjectType& type, const Lattice& lattice,
                        comm::Streams& streams) {
  if (!type.whole) {
    return type.unpack(lattice, streams.receive(offer, type.record, records_of(type, lattice)));
  }
  const comm::Communicator& ranks = lattice.communicator;
  const std::size_t length = std::stoull(offer.field.metadata);
  const comm::Distribution pages = pages_on_leader(length, ranks);
  std::string bytes(ranks.is_leader() ? pages.sites() * page.bytes() : 0, '\0');
  streams.receive_into(offer, page, pages, std::as_writable_bytes(std::span(bytes)));
  bytes.resize(length);
  ranks.broadcast(std::as_writable_bytes(std::span(bytes)));
  return type.whole->unpack(bytes);
}

}  // namespace modqcd

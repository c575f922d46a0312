// A WholeObject goes from leader to leader, as a row of pages that stand in for sites.
// The offer's metadata gives its length.
#include "run/object_transfer.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "tasks/host_objects.hpp"

namespace modqcd {
namespace {

constexpr comm::RecordType page{comm::FieldKind::user, comm::Element::byte, 4096};

const comm::RecordType& record_of(const ObjectType& type) {
  return type.whole ? page : type.record;
}

Box row_of_pages(std::size_t bytes) {
  return {{}, {static_cast<int>(bytes / page.bytes() + 1), 1, 1, 1}};
}

comm::Distribution distribution_of(const ObjectType& type, std::size_t whole_bytes,
                                   const Lattice& lattice) {
  if (!type.whole && !type.is_by_slice) return lattice.decomposition;
  comm::Distribution rows;
  rows.boxes.resize(lattice.communicator.size());
  if (type.whole) {
    rows.boxes.front() = row_of_pages(whole_bytes);
    rows.lattice = rows.boxes.front().extents;
  } else {
    rows.lattice = {1, 1, 1, lattice.extents()[time_direction]};
    for (int rank = 0; rank < rows.ranks(); ++rank) rows.boxes[rank] = slices_of(rank, lattice);
  }
  return rows;
}

}  // namespace

std::shared_ptr<const PackedObject> pack_object(const std::any& object, const ObjectType& type,
                                                const Lattice& lattice) {
  const auto packed = std::make_shared<PackedObject>();
  if (!type.whole) {
    packed->records = type.pack(object);
  } else if (lattice.communicator.is_leader()) {
    const std::string bytes = type.whole->pack(object);
    *packed = {SiteRecords(row_of_pages(bytes.size()), page.bytes()), bytes.size()};
    const std::span pages = packed->records.as<char>();
    std::fill(std::ranges::copy(bytes, pages.begin()).out, pages.end(), '\0');
  }
  return packed;
}

void send_object(const std::shared_ptr<const PackedObject>& packed, const ObjectType& type,
                 const std::string& name, comm::GroupIndex to, const Lattice& lattice,
                 comm::Streams& streams) {
  comm::FieldDescription field{name, record_of(type)};
  std::size_t whole_bytes = packed->whole_bytes;
  if (type.whole) {
    lattice.communicator.broadcast(std::as_writable_bytes(std::span(&whole_bytes, 1)));
    field.metadata = std::to_string(whole_bytes);
  }
  streams.send({to}, field, distribution_of(type, whole_bytes, lattice),
               {packed->records.bytes(), packed});
}

IncomingObject::IncomingObject(comm::Offer offer, const ObjectType& type, const Lattice& lattice,
                               comm::Streams& streams)
    : offer_(std::move(offer)),
      type_(type),
      lattice_(lattice),
      streams_(streams),
      whole_bytes_(type.whole ? std::stoull(offer_.field.metadata) : 0),
      distribution_(distribution_of(type, whole_bytes_, lattice)) {
  const comm::Communicator& ranks = lattice.communicator;
  ranks.agree(
      [&] { records_ = SiteRecords(distribution_.boxes[ranks.rank()], record_of(type).bytes()); });
}

void IncomingObject::fetch() {
  pending_ = streams_.start_receive(offer_, record_of(type_), distribution_, records_.bytes(),
                                    comm::Turn::queued);
}

double IncomingObject::wait() {
  pending_.value().wait();
  return pending_->seconds();
}

std::any IncomingObject::take() {
  if (pending_) {
    wait();
  } else {
    streams_.receive_into(offer_, record_of(type_), distribution_, records_.bytes());
  }
  if (!type_.whole) return type_.unpack(lattice_, records_);
  std::string bytes(whole_bytes_, '\0');
  if (lattice_.communicator.is_leader())
    std::ranges::copy(records_.as<char>().first(whole_bytes_), bytes.begin());
  lattice_.communicator.broadcast(std::as_writable_bytes(std::span(bytes)));
  return type_.whole->unpack(bytes);
}

}  // namespace modqcd

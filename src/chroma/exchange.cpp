#include "chroma/exchange.hpp"

#include "chroma/measurement.hpp"
#include "comm/launch/stop_request.hpp"
#include "fields/field_records.hpp"

namespace modqcd::chroma {

void Exchange::connect(const comm::Groups& groups, const Pairing& pairing) {
  groups_ = groups;
  queues_ = pairing.queues[groups.own_index()];
  streams_.emplace(groups, comm::StreamOptions{.fields_in_flight = pairing.fields_in_flight});
  streams_->set_interruption([] {
    if (comm::is_stop_requested()) throw StoppedEarly("stopped while waiting for another group");
  });
}

void Exchange::send(const Transfer& transfer, const Field& field, const Header& header) {
  const bool is_single = transfer.type.is_single;
  const comm::RecordType type = field_type(transfer.type.kind).record;
  streams_->wait_for_slot();
  streams_->send(
      groups_->with_colour(*transfer.colour),
      {transfer.id.text(), is_single ? type.with(comm::Element::float32) : type, header.record_xml,
       header.file_xml},
      field.lattice().decomposition,
      comm::share(to_records(field, is_single ? RecordPrecision::single : RecordPrecision::full)));
}

Exchange::Arrival Exchange::receive(const Transfer& transfer, const Lattice& lattice) {
  const int queue = queues_.of_receive.at(received_++);
  comm::OfferFilter filter{.wanted = "'" + transfer.id.text() + "'"};
  if (transfer.colour) filter.from = groups_->with_colour(*transfer.colour);
  filter.accepts = [&](const comm::Offer& offer) {
    return queues_.of_send.at({offer.from, offer.sequence}) == queue;
  };
  // The decks pair up, so a sender ends its stream early only if it has heard of a stop first.
  const std::optional<comm::Offer> offered = streams_->wait_for_offer(filter);
  if (!offered) throw StoppedEarly("the sending group has stopped");
  const comm::Offer& offer = *offered;
  const ObjectType type = field_type(transfer.type.kind);
  return {(*groups_)[offer.from].colour,
          offer.field.name,
          type.unpack(lattice, streams_->receive(offer, type.record, lattice.decomposition)),
          {offer.field.attachment, offer.field.metadata}};
}

void Exchange::finish() {
  streams_->finish();
  streams_.reset();
}

}  // namespace modqcd::chroma

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "api/c_boundary.hpp"
#include "comm/launch/host_code.hpp"
#include "modqcd/session.hpp"

using namespace modqcd::api;

// NOLINTBEGIN(readability-identifier-naming): the C interface's names
struct modqcd_session : Session {
  using Session::Session;
};

struct modqcd_pending {
  PendingReceive receive;
};
// NOLINTEND(readability-identifier-naming)

namespace {

/// A modqcd_offer together with the C++ offer whose strings it points into.
struct OwnedOffer : modqcd_offer {
  explicit OwnedOffer(Offer own) : modqcd_offer{}, offer(std::move(own)) {
    const FieldInfo& info = offer.field;
    from = {offer.from.colour, offer.from.part};
    field.name = info.name.c_str();
    field.type = {static_cast<int>(info.type.kind), static_cast<int>(info.type.element),
                  info.type.elements};
    field.metadata = info.metadata.c_str();
    field.metadata_bytes = info.metadata.size();
    std::ranges::copy(offer.lattice, lattice);
    sites = static_cast<int>(offer.sites);
  }

  Offer offer;
};

const Offer& offer_in(const modqcd_offer* offer) {
  return static_cast<const OwnedOffer&>(required(offer, "the offer")).offer;
}

Session& session_in(modqcd_session* session) {
  return required(session, "the session");
}

SessionOptions options_from(const modqcd_session_options* options) {
  if (options == nullptr) return {};
  SessionOptions own{.reserved = std::to_array(options->reserved)};
  if (options->group_size != 0) own.group_size = options->group_size;
  if (options->fields_in_flight != 0) own.fields_in_flight = options->fields_in_flight;
  if (options->packet_bytes != 0) own.packet_bytes = options->packet_bytes;
  if (options->report_after_seconds != 0) own.report_after_seconds = options->report_after_seconds;
  if (options->deadline_seconds != 0) own.deadline_seconds = options->deadline_seconds;
  return own;
}

SendOptions options_from(const modqcd_send_options* options) {
  if (options == nullptr) return {};
  SendOptions own{.serial = options->serial != 0,
                  .borrow = options->borrow != 0,
                  .reserved = std::to_array(options->reserved)};
  if (options->wire_element != 0) own.wire_element = static_cast<Element>(options->wire_element);
  return own;
}

std::vector<GroupId> groups_from(const modqcd_group* groups, int count) {
  if (count < 0) throw Error("a count of groups is negative", MODQCD_BAD_INPUT);
  if (count > 0) required(groups, "the list of groups");
  std::vector<GroupId> ids(count);
  for (int i = 0; i < count; ++i) ids[i] = {groups[i].colour, groups[i].part};
  return ids;
}

FieldInfo field_from(const modqcd_field& field) {
  FieldInfo own{&required(field.name, "the field's name"), from_c(field.type)};
  own.reserved = std::to_array(field.reserved);
  if (field.metadata == nullptr) return own;
  own.metadata = field.metadata_bytes == 0 ? std::string(field.metadata)
                                           : std::string(field.metadata, field.metadata_bytes);
  return own;
}

Filter filter_from(const modqcd_filter* filter) {
  if (filter == nullptr) return {};
  Filter own{.from = groups_from(filter->from, filter->from_count),
             .reserved = std::to_array(filter->reserved)};
  if (filter->name != nullptr) own.name = filter->name;
  return own;
}

int find_offer(std::optional<Offer> (Session::*find)(const Filter&), modqcd_session* session,
               const modqcd_filter* filter, modqcd_offer** offer) {
  return status_of([&] {
    required(offer, "the place for the offer") = nullptr;
    if (auto found = (session_in(session).*find)(filter_from(filter))) {
      *offer = new OwnedOffer(std::move(*found));
    }
  });
}

}  // namespace

int modqcd_join(MPI_Comm world, int colour, const modqcd_session_options* options,
                modqcd_session** session) {
  return status_of([&] {
    required(session, "the place for the session") = nullptr;
    *session = new modqcd_session(world, colour, options_from(options));
  });
}

MPI_Comm modqcd_communicator(const modqcd_session* session) {
  return session == nullptr ? MPI_COMM_NULL : session->communicator();
}

int modqcd_join_fortran(MPI_Fint world, int colour, const modqcd_session_options* options,
                        modqcd_session** session) {
  return modqcd_join(modqcd::comm::from_fortran(world), colour, options, session);
}

MPI_Fint modqcd_communicator_fortran(const modqcd_session* session) {
  return modqcd::comm::to_fortran(modqcd_communicator(session));
}

modqcd_group modqcd_own_group(const modqcd_session* session) {
  if (session == nullptr) return {-1, 0};
  return {session->own_group().colour, session->own_group().part};
}

int modqcd_groups(const modqcd_session* session, modqcd_group* groups, int room) {
  if (session == nullptr) return 0;
  const std::vector<GroupId> all = session->groups();
  for (int i = 0; groups != nullptr && i < room && i < std::ssize(all); ++i) {
    groups[i] = {all[i].colour, all[i].part};
  }
  return static_cast<int>(all.size());
}

int modqcd_split(const modqcd_session* session, const int lattice[4], const int* grid,
                 modqcd_layout* layout) {
  return status_of([&] {
    const auto four = [](const int* x) { return Coordinate{x[0], x[1], x[2], x[3]}; };
    const Layout own = required(session, "the session")
                           .split(four(&required(lattice, "the lattice")),
                                  grid == nullptr ? std::nullopt : std::optional(four(grid)));
    required(layout, "the layout") = {};
    std::ranges::copy(own.lattice, layout->lattice);
    std::ranges::copy(own.origin, layout->origin);
    std::ranges::copy(own.extents, layout->extents);
  });
}

int modqcd_send(modqcd_session* session, const modqcd_group* to, int to_count,
                const modqcd_field* field, const modqcd_layout* layout, const void* records,
                size_t bytes, const modqcd_send_options* options) {
  return status_of([&] {
    session_in(session).send(groups_from(to, to_count), field_from(required(field, "the field")),
                             from_c(layout), {records, bytes}, options_from(options));
  });
}

int modqcd_can_send(modqcd_session* session, int* answer) {
  return status_of(
      [&] { required(answer, "the answer") = session_in(session).can_send() ? 1 : 0; });
}

int modqcd_flush(modqcd_session* session) {
  return status_of([&] { session_in(session).flush(); });
}

int modqcd_end_streams(modqcd_session* session, const modqcd_group* to, int to_count) {
  return status_of([&] { session_in(session).end_streams(groups_from(to, to_count)); });
}

int modqcd_probe(modqcd_session* session, const modqcd_filter* filter, modqcd_offer** offer) {
  return find_offer(&Session::probe, session, filter, offer);
}

int modqcd_wait_for_offer(modqcd_session* session, const modqcd_filter* filter,
                          modqcd_offer** offer) {
  return find_offer(&Session::wait_for_offer, session, filter, offer);
}

void modqcd_offer_free(modqcd_offer* offer) {
  delete static_cast<OwnedOffer*>(offer);
}

int modqcd_receive(modqcd_session* session, const modqcd_offer* offer, modqcd_type type,
                   const modqcd_layout* layout, void* records, size_t bytes) {
  return status_of([&] {
    session_in(session).receive(offer_in(offer), from_c(type), from_c(layout), {records, bytes});
  });
}

int modqcd_decline(modqcd_session* session, const modqcd_offer* offer) {
  return status_of([&] { session_in(session).decline(offer_in(offer)); });
}

int modqcd_promise_acknowledgements(modqcd_session* session) {
  return status_of([&] { session_in(session).promise_acknowledgements(); });
}

int modqcd_acknowledge(modqcd_session* session, const modqcd_offer* offer) {
  return status_of([&] { session_in(session).acknowledge(offer_in(offer)); });
}

int modqcd_start_receive(modqcd_session* session, const modqcd_offer* offer, modqcd_type type,
                         const modqcd_layout* layout, void* records, size_t bytes,
                         modqcd_pending** pending) {
  return status_of([&] {
    required(pending, "the place for the pending receive") = nullptr;
    *pending = new modqcd_pending{session_in(session).start_receive(
        offer_in(offer), from_c(type), from_c(layout), {records, bytes})};
  });
}

int modqcd_test(modqcd_pending* pending, int* is_complete) {
  return status_of([&] {
    required(is_complete, "the answer") =
        required(pending, "the pending receive").receive.test() ? 1 : 0;
  });
}

int modqcd_wait(modqcd_pending* pending) {
  const std::unique_ptr<modqcd_pending> owned(pending);
  return status_of([&] { required(pending, "the pending receive").receive.wait(); });
}

int modqcd_finish(modqcd_session* session) {
  const int status = status_of([&] { session_in(session).finish(); });
  if (status == MODQCD_OK) delete session;
  return status;
}

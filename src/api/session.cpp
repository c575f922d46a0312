#include "modqcd/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <utility>

#include "api/boundary.hpp"
#include "api/host_layout.hpp"
#include "base/errors.hpp"
#include "base/log.hpp"
#include "comm/launch/host_code.hpp"
#include "comm/launch/own_program.hpp"
#include "comm/launch/shutdown.hpp"
#include "comm/streams/streams.hpp"

namespace modqcd::api {

struct Offer::Details {
  comm::Offer offer;
  const Session::State* session;
};

namespace {

comm::StreamOptions stream_options(const SessionOptions& options) {
  return {options.fields_in_flight, options.packet_bytes, options.report_after_seconds,
          options.deadline_seconds};
}

/// All of `world` throws if any rank's options are bad. That rank's message has the details.
comm::RollCall join(MPI_Comm world, const SessionOptions& options) {
  std::optional<std::string> fault;
  try {
    check_unused(options.reserved, "the session's options");
    stream_options(options).validate();
  } catch (const InputError& error) {
    fault = error.what();
  }
  const comm::JoiningWatch watch((fault ? SessionOptions{} : options).report_after_seconds);
  const comm::Member member = fault ? comm::Member::unable_to_join : comm::Member::outside;
  try {
    return comm::take_roll_call(comm::borrow(world), member);
  } catch (const InputError& error) {
    throw InputError(fault.value_or(error.what()));
  }
}

}  // namespace

struct Session::State {
  State(const comm::RollCall& launch, int colour, const SessionOptions& options)
      : groups(launch.everyone, colour, options.group_size),
        ranks(groups.communicator()),
        streams(groups, stream_options(options), launch.link_sharers),
        hosts_communicator(comm::lend(ranks)) {
    comm::adapt_waiting_to_cores(ranks);
  }

  comm::Streams& open_streams() {
    if (*is_finished) throw InputError("the session has finished");
    return streams;
  }

  [[nodiscard]] GroupId id_of(comm::GroupIndex index) const {
    return {groups[index].colour, groups[index].part};
  }

  [[nodiscard]] std::vector<comm::GroupIndex> find(const std::vector<GroupId>& ids) const {
    std::vector<comm::GroupIndex> found;
    for (const GroupId& id : ids) {
      std::vector<comm::GroupIndex> parts = groups.with_colour(id.colour);
      if (parts.empty()) throw InputError(fmt::format("no group has colour {}", id.colour));
      if (id.part < GroupId::every_part || id.part >= std::ssize(parts)) {
        throw InputError(fmt::format("colour {} has no part {}", id.colour, id.part));
      }
      if (id.part != GroupId::every_part) parts = {parts[id.part]};
      found.insert(found.end(), parts.begin(), parts.end());
    }
    return found;
  }

  [[nodiscard]] comm::OfferFilter internal_filter(const Filter& filter) const {
    check_unused(filter.reserved, "the filter");
    comm::OfferFilter own{find(filter.from)};
    if (filter.name) {
      own.accepts = [name = *filter.name](const comm::Offer& offer) {
        return offer.field.name == name;
      };
      own.wanted = fmt::format("\"{}\"", *filter.name);
    }
    return own;
  }

  [[nodiscard]] std::optional<Offer> installed_offer(const std::optional<comm::Offer>& own) const {
    if (!own) return std::nullopt;
    return Offer{id_of(own->from),
                 {own->field.name, installed(own->field.type), own->field.metadata},
                 own->distribution.lattice,
                 static_cast<Sites>(own->distribution.subset),
                 std::make_shared<const Offer::Details>(Offer::Details{*own, this})};
  }

  [[nodiscard]] const comm::Offer& internal_offer(const Offer& offer) const {
    if (!offer.details || offer.details->session != this) {
      throw InputError("the offer is not one of this session's");
    }
    return offer.details->offer;
  }

  void finish() {
    const std::vector<comm::Offer> declined = streams.finish();
    *is_finished = true;
    if (declined.empty() || !ranks.is_leader()) return;
    log::warning(
        fmt::format("{} has finished without receiving \"{}\" from {}{}", groups.own().name,
                    declined.front().field.name, groups[declined.front().from].name,
                    declined.size() > 1 ? fmt::format(" and {} more", declined.size() - 1) : ""));
  }

  comm::Groups groups;
  comm::Communicator ranks;
  comm::Streams streams;
  MPI_Comm hosts_communicator;
  /// Outlives the session, for MPI_Finalize to see.
  std::shared_ptr<bool> is_finished = std::make_shared<bool>(false);
  int exceptions_at_start = std::uncaught_exceptions();
};

namespace {

/// Where a field lands: in the host's buffer if that is in canonical order, else beside it first.
class Landing {
 public:
  Landing(const comm::Communicator& ranks, const RecordType& type, const Layout& layout,
          const Buffer& records)
      : layout_(ranks, layout), hosts_(bytes_of(records)) {
    ranks.agree([&] {
      type_ = internal(type);
      if (layout_.is_canonical() && records.data != nullptr) return;  // the streams check its size
      layout_.check(hosts_, type_.bytes());
      canonical_ = HostBuffer(hosts_.size());
    });
  }

  [[nodiscard]] const comm::RecordType& type() const { return type_; }
  [[nodiscard]] const comm::Distribution& distribution() const { return layout_.distribution(); }
  std::span<std::byte> records() { return layout_.is_canonical() ? hosts_ : canonical_.bytes(); }

  void hand_over() {
    if (!layout_.is_canonical()) layout_.write(canonical_.bytes(), hosts_, type_.bytes());
    canonical_ = {};
  }

 private:
  HostLayout layout_;
  std::span<std::byte> hosts_;
  comm::RecordType type_;
  HostBuffer canonical_;
};

}  // namespace

struct PendingReceive::State {
  std::shared_ptr<Session::State> session;
  std::unique_ptr<Landing> landing;  ///< until the field has been handed over
  comm::PendingReceive pending;
};

PendingReceive::PendingReceive(std::unique_ptr<State> state) : state_(std::move(state)) {}
PendingReceive::PendingReceive(PendingReceive&&) noexcept = default;
PendingReceive& PendingReceive::operator=(PendingReceive&&) noexcept = default;
PendingReceive::~PendingReceive() = default;

bool PendingReceive::test() {
  if (state_->landing && !guarded([this] { return state_->pending.test(); })) return false;
  wait();
  return true;
}

void PendingReceive::wait() {
  if (!state_->landing) return;
  guarded([this] { state_->pending.wait(); });
  std::exchange(state_->landing, {})->hand_over();
}

Session::Session(MPI_Comm world, int colour, const SessionOptions& options)
    : state_(
          guarded([&] { return std::make_shared<State>(join(world, options), colour, options); })) {
  // The other groups wait for this one to finish, so it must not leave in silence.
  comm::at_mpi_finalize([session = std::weak_ptr(state_), is_finished = state_->is_finished,
                         name = state_->groups.own().name] {
    if (*is_finished) return;
    const std::shared_ptr<State> state = session.lock();
    if (!state) throw Error(name + " has left its session through an exception");
    state->finish();
  });
}

Session::~Session() {
  if (*state_->is_finished || std::uncaught_exceptions() > state_->exceptions_at_start) return;
  try {
    state_->finish();
  } catch (const std::exception& error) {
    comm::print_and_abort(comm::Failure::from(error));
  }
}

MPI_Comm Session::communicator() const {
  return state_->hosts_communicator;
}

GroupId Session::own_group() const {
  return state_->id_of(state_->groups.own_index());
}

std::vector<GroupId> Session::groups() const {
  std::vector<GroupId> ids(state_->groups.count());
  for (int index = 0; index < std::ssize(ids); ++index) ids[index] = state_->id_of(index);
  return ids;
}

Layout Session::split(const Coordinate& lattice, const std::optional<Coordinate>& grid) const {
  return guarded([&] {
    const int ranks = state_->ranks.size();
    if (std::ranges::min(lattice) < 1) throw InputError(to_string(lattice) + " is not a lattice");
    if (grid && (std::ranges::min(*grid) < 1 || volume(*grid) != ranks)) {
      throw InputError(
          fmt::format("{} is not a process grid of {} ranks", to_string(*grid), ranks));
    }
    const Decomposition cut =
        grid ? Decomposition{lattice, *grid} : any_decomposition(lattice, ranks);
    const Box box = cut.box(state_->ranks.rank());
    return Layout{lattice, box.origin, box.extents};
  });
}

void Session::send(const std::vector<GroupId>& to, const FieldInfo& field, const Layout& layout,
                   ConstBuffer records, const SendOptions& options) {
  guarded([&] {
    comm::Streams& streams = state_->open_streams();
    const HostLayout host(state_->ranks, layout);
    std::vector<comm::GroupIndex> destinations;
    comm::FieldDescription description{field.name, {}, field.metadata};
    comm::SendOptions how{options.serial ? comm::TransferMode::serial
                                         : comm::TransferMode::parallel};
    state_->ranks.agree([&] {
      check_unused(field.reserved, "the field");
      check_unused(options.reserved, "the options of a send");
      destinations = state_->find(to);
      description.type = internal(field.type);
      if (options.wire_element) how.wire_element = internal(*options.wire_element);
      host.check(bytes_of(records), description.type.bytes());
    });

    // Wait for a free slot before copying, so that the number of copies stays bounded. A serial
    // send makes its own copy.
    streams.wait_for_slot();
    comm::SharedRecords shared{bytes_of(records), nullptr};
    state_->ranks.agree([&] {
      if (host.is_canonical() && (options.borrow || options.serial)) return;
      const auto copy =
          std::make_shared<HostBuffer>(host.read(shared.bytes, description.type.bytes()));
      shared = {copy->bytes(), copy};
    });
    streams.send(destinations, description, host.distribution(), std::move(shared), how);
  });
}

bool Session::can_send() {
  return guarded([this] { return state_->open_streams().can_send(); });
}

void Session::flush() {
  guarded([this] { state_->open_streams().flush(); });
}

void Session::end_streams(const std::vector<GroupId>& to) {
  guarded([&] {
    for (const comm::GroupIndex group : state_->find(to.empty() ? groups() : to)) {
      state_->open_streams().end_stream(group);
    }
  });
}

std::optional<Offer> Session::probe(const Filter& filter) {
  return guarded([&] {
    return state_->installed_offer(state_->open_streams().probe(state_->internal_filter(filter)));
  });
}

std::optional<Offer> Session::wait_for_offer(const Filter& filter) {
  return guarded([&] {
    return state_->installed_offer(
        state_->open_streams().wait_for_offer(state_->internal_filter(filter)));
  });
}

void Session::receive(const Offer& offer, const RecordType& type, const Layout& layout,
                      Buffer records) {
  guarded([&] {
    comm::Streams& streams = state_->open_streams();
    Landing landing(state_->ranks, type, layout, records);
    streams.receive_into(state_->internal_offer(offer), landing.type(), landing.distribution(),
                         landing.records());
    landing.hand_over();
  });
}

Offer Session::receive_next(const Filter& filter, const RecordType& type, const Layout& layout,
                            Buffer records) {
  const Offer offer = guarded([&] {
    return *state_->installed_offer(
        state_->open_streams().require_offer(state_->internal_filter(filter)));
  });
  receive(offer, type, layout, records);
  return offer;
}

PendingReceive Session::start_receive(const Offer& offer, const RecordType& type,
                                      const Layout& layout, Buffer records) {
  return guarded([&] {
    comm::Streams& streams = state_->open_streams();
    auto landing = std::make_unique<Landing>(state_->ranks, type, layout, records);
    comm::PendingReceive pending =
        streams.start_receive(state_->internal_offer(offer), landing->type(),
                              landing->distribution(), landing->records());
    return PendingReceive(std::make_unique<PendingReceive::State>(
        PendingReceive::State{state_, std::move(landing), std::move(pending)}));
  });
}

void Session::decline(const Offer& offer) {
  guarded([&] { state_->open_streams().decline(state_->internal_offer(offer)); });
}

void Session::promise_acknowledgements() {
  guarded([this] { state_->open_streams().promise_acknowledgements(); });
}

void Session::acknowledge(const Offer& offer) {
  guarded([&] { state_->open_streams().acknowledge(state_->internal_offer(offer)); });
}

void Session::finish() {
  guarded([this] { state_->finish(); });
}

}  // namespace modqcd::api

#pragma once

// Joins a host code to a launch as one group, which exchanges fields with the others. C++17.

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "modqcd/field.hpp"

namespace modqcd::api {

/// A group, by its colour. A colour that a group size has cut into several groups stands for all of
/// them, unless `part` picks one.
struct GroupId {
  static constexpr int every_part = -1;

  // NOLINTNEXTLINE(google-explicit-constructor): a colour is the usual way to name a group
  GroupId(int group_colour = 0, int group_part = every_part)
      : colour(group_colour), part(group_part) {}

  int colour;
  int part;
};

struct SessionOptions {
  /// Cuts the ranks of this colour into groups of so many.
  std::optional<int> group_size{};
  /// How many fields this group may have sent that are not yet received.
  int fields_in_flight = 2;
  std::size_t packet_bytes = std::size_t{1} << 19;
  /// After waiting this long, a call prints whom it waits for. It does so again at each doubling.
  double report_after_seconds = 600;
  /// A wait this long is an error.
  std::optional<double> deadline_seconds{};
  Reserved reserved{};
};

struct FieldInfo {
  std::string name;
  RecordType type;
  std::string metadata{};  ///< any text, delivered untouched
  Reserved reserved{};
};

struct SendOptions {
  /// Passes the whole field through one rank of each group.
  bool serial = false;
  /// float32 halves the traffic of a float64 field. By default that of the records.
  std::optional<Element> wire_element{};
  /// Avoids a copy. The records must then stay unchanged until flush() or finish() returns.
  bool borrow = false;
  Reserved reserved{};
};

/// A field that waits to be received.
struct Offer {
  struct Details;

  GroupId from;
  FieldInfo field;  ///< its type is that on the wire
  Coordinate lattice{};
  Sites sites = Sites::all;
  std::shared_ptr<const Details> details;
};

/// Which offers to consider.
struct Filter {
  std::vector<GroupId> from{};  ///< empty for any group
  std::optional<std::string> name{};
  Reserved reserved{};
};

/// A field that arrives in the background. Its buffer is complete once test() has said so or wait()
/// has returned. Both are collective, and throw what Session::receive would.
class PendingReceive {
 public:
  struct State;
  explicit PendingReceive(std::unique_ptr<State> state);
  PendingReceive(PendingReceive&&) noexcept;
  PendingReceive& operator=(PendingReceive&&) noexcept;
  ~PendingReceive();

  bool test();
  void wait();

 private:
  std::unique_ptr<State> state_;
};

/// This rank's membership of a group. Calls that are not const are collective over the group, take
/// the same arguments on all its ranks but for the box and the buffer, and come from one thread.
class Session {
 public:
  /// Collective over `world`, whose ranks of one colour form a group. To join groups of the modqcd
  /// program, give MPI_COMM_WORLD, before any other communication on it.
  Session(MPI_Comm world, int colour, const SessionOptions& options = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Calls finish(), unless an exception is on its way: MPI_Finalize then aborts the launch.
  ~Session();

  /// The ranks of this group, for the host's own use. It stays valid until MPI_Finalize.
  [[nodiscard]] MPI_Comm communicator() const;
  [[nodiscard]] GroupId own_group() const;
  [[nodiscard]] std::vector<GroupId> groups() const;

  /// A box for this rank, for a host without a layout of its own. The ranks fill the process grid
  /// with x fastest; by default one is chosen.
  [[nodiscard]] Layout split(const Coordinate& lattice,
                             const std::optional<Coordinate>& grid = {}) const;

  /// Copies the records, offers the field and returns; it travels when the receivers ask for it.
  /// Waits first while `fields_in_flight` earlier fields have not been received.
  void send(const std::vector<GroupId>& to, const FieldInfo& field, const Layout& layout,
            ConstBuffer records, const SendOptions& options = {});
  /// Whether send() would return without waiting for a receiver.
  [[nodiscard]] bool can_send();
  /// Waits until all that was sent has been received.
  void flush();
  /// Tells these groups, or all, that no more fields will come from this one.
  void end_streams(const std::vector<GroupId>& to = {});

  /// The oldest offer that passes the filter, if there is one. It stays until it is received or
  /// declined.
  [[nodiscard]] std::optional<Offer> probe(const Filter& filter = {});
  /// The same, but waits. Nothing means that no such offer can come any more.
  [[nodiscard]] std::optional<Offer> wait_for_offer(const Filter& filter = {});

  /// Fills `records`. The type and the lattice must be those of the offer, but for the precision.
  void receive(const Offer& offer, const RecordType& type, const Layout& layout, Buffer records);
  /// Waits for an offer and receives it. It is an error if none can come.
  Offer receive_next(const Filter& filter, const RecordType& type, const Layout& layout,
                     Buffer records);
  [[nodiscard]] PendingReceive start_receive(const Offer& offer, const RecordType& type,
                                             const Layout& layout, Buffer records);
  void decline(const Offer& offer);

  /// Promises to acknowledge fields. A resumed job then sends again every field that this group has
  /// not acknowledged. Call it before receiving or declining any.
  void promise_acknowledgements();
  /// Says that the result of this field is stored, or that the field is not needed: an offer that
  /// is still pending is declined. Fields may be acknowledged in any order, until finish().
  void acknowledge(const Offer& offer);

  /// Ends this group's streams, declines with a warning what it has not received, and waits until
  /// all groups have finished.
  void finish();

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace modqcd::api

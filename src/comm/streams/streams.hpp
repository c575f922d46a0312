#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/site_records.hpp"
#include "comm/groups.hpp"
#include "comm/records/distribution.hpp"
#include "comm/records/field_description.hpp"
#include "comm/streams/offer.hpp"
#include "comm/streams/stream_options.hpp"

namespace modqcd::comm {

struct SendOptions {
  TransferMode mode = TransferMode::parallel;
  /// float32 halves the traffic of a float64 field. By default the records travel in their own
  /// precision.
  std::optional<Element> wire_element{};
  /// The leader calls it, on any thread, once each group has acknowledged the field or, if it has
  /// not promised to, has received or declined it. It must neither throw nor use the streams.
  std::function<void()> on_acknowledged{};
};

/// Which offers a receiver will take.
struct OfferFilter {
  /// Empty for any group.
  std::vector<GroupIndex> from{};
  /// Empty for any field. Only the leader calls it, on the oldest offer first.
  std::function<bool(const Offer&)> accepts{};
  /// What messages about a long wait call the awaited field.
  std::string wanted = "a field";
};

/// One rank's records, and whatever keeps them alive and unchanged until the last has been sent.
struct SharedRecords {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
};

SharedRecords share(SiteRecords records);
SharedRecords share(const std::shared_ptr<const SiteRecords>& records);

/// When a field that is received in the background is requested.
enum class Turn {
  at_once,
  queued  ///< when those that were queued before have arrived, so that few packets are under way
};

/// A field that arrives in the background. It must not outlive its Streams. test() and wait() are
/// collective, and throw what Streams::receive would.
class PendingReceive {
 public:
  struct State;
  explicit PendingReceive(std::unique_ptr<State> state);
  PendingReceive(PendingReceive&&) noexcept;
  PendingReceive& operator=(PendingReceive&&) noexcept;
  ~PendingReceive();

  /// Whether the records are complete, on all ranks.
  bool test();
  void wait();
  /// Once they are complete, the time from this rank's request to its last packet.
  [[nodiscard]] double seconds() const;

 private:
  std::unique_ptr<State> state_;
};

/// Moves fields between groups, as docs/protocol.md describes. A group may send to itself. Every
/// call is collective over the own group, with the same arguments, unless it says otherwise.
class Streams {
 public:
  /// Collective over the world.
  explicit Streams(const Groups& groups, const StreamOptions& options = {});
  /// For a world with outside codes, which may speak the first version of the protocol: see
  /// RollCall.
  Streams(const Groups& groups, const StreamOptions& options,
          const std::optional<Communicator>& link_sharers);
  Streams(Streams&&) noexcept;
  Streams& operator=(Streams&&) noexcept;
  /// Never waits, so that a failure can unwind. Call finish() first.
  ~Streams();

  /// Offers a field to each group of `to` and returns; a thread delivers it when they ask. Waits
  /// first while `fields_in_flight` earlier fields are undelivered.
  void send(const std::vector<GroupIndex>& to, const FieldDescription& field,
            const Distribution& distribution, SharedRecords records,
            const SendOptions& options = {});

  /// Whether send() would return without waiting for a receiver.
  [[nodiscard]] bool can_send();
  /// Waits until can_send() would be true.
  void wait_for_slot();
  /// Waits until all that was sent has been delivered.
  void flush();
  /// Tells a group that no more fields will come from this one.
  void end_stream(GroupIndex to);

  /// The oldest offer that passes the filter, if one has arrived. It stays pending.
  [[nodiscard]] std::optional<Offer> probe(const OfferFilter& filter = {});
  /// The same, but waits. Nothing means that none can come: the filter's groups have ended their
  /// streams or, for the empty filter, are all waiting for fields themselves. Other waits that can
  /// never end, here and in send(), throw an Error that says who waits for what.
  [[nodiscard]] std::optional<Offer> wait_for_offer(const OfferFilter& filter = {});
  /// The same, but it is an error if none can come.
  [[nodiscard]] Offer require_offer(const OfferFilter& filter);

  /// Fetches an offered field and checks it. `type` and the lattice of `distribution` must be those
  /// of the offer, but for the precision. All ranks throw if any finds fault.
  [[nodiscard]] SiteRecords receive(const Offer& offer, const RecordType& type,
                                    const Distribution& distribution);
  void receive_into(const Offer& offer, const RecordType& type, const Distribution& distribution,
                    std::span<std::byte> records);
  [[nodiscard]] PendingReceive start_receive(const Offer& offer, const RecordType& type,
                                             const Distribution& distribution,
                                             std::span<std::byte> records,
                                             Turn turn = Turn::at_once);
  /// Lets the sender go on without the field being moved.
  void decline(const Offer& offer);

  /// From here on, senders regard a field as safe only when this group has acknowledged it. Throws
  /// an InputError if the group has already received or declined one.
  void promise_acknowledgements();
  /// Tells the sender, if it has asked, that this group is done with a field. Declines the field if
  /// it is still pending.
  void acknowledge(const Offer& offer);
  /// On the leader, the fields whose `on_acknowledged` is still due, such as: "lat.10" to group 9.
  /// Not collective.
  [[nodiscard]] std::vector<std::string> unacknowledged() const;

  /// While it waits for an offer or a slot, the leader calls `check` a few times a second. What
  /// that throws, all ranks throw.
  void set_interruption(std::function<void()> check);

  /// Ends all streams from this group, and waits until all groups have done so and nothing is in
  /// flight. Declines the fields that were never received, and returns their offers.
  std::vector<Offer> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace modqcd::comm

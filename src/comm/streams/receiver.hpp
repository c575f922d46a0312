#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/host_buffer.hpp"
#include "comm/streams/stream_context.hpp"
#include "comm/streams/wire.hpp"

namespace modqcd::comm {

class Receiver;

/// A field on its way into the ranks' records.
struct PendingReceive::State {
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  State() = default;
  ~State();

  Receiver* receiver = nullptr;
  std::shared_ptr<SharedTransfer> reception;
  /// What remains to be done once the reception is over. Collective.
  std::function<void()> conclude;
  double seconds = 0;
};

/// The receiving half of Streams, whose calls of the same names say what these do.
class Receiver {
 public:
  explicit Receiver(StreamContext& context) : context_(context) {}

  std::optional<Offer> probe(const OfferFilter& filter);
  std::optional<Offer> wait_for_offer(const OfferFilter& filter);
  void decline(const Offer& offer);
  void promise_acknowledgements();
  void acknowledge(const Offer& offer);

  SiteRecords allocate(const Offer& offer, const RecordType& type,
                       const Distribution& distribution);
  /// The reception advances in complete(), or once it is given to the courier.
  std::unique_ptr<PendingReceive::State> start(const Offer& offer, const RecordType& type,
                                               const Distribution& distribution,
                                               std::span<std::byte> records, Turn turn);
  bool has_arrived(PendingReceive::State& pending);
  void complete(PendingReceive::State& pending);

  /// Whether each field that was chosen has been received. If not, its sender may wait for ever.
  [[nodiscard]] bool is_settled() const { return unsettled_ == 0; }

  /// Declines offers until all streams into this group have ended, however long that takes.
  std::vector<Offer> drain();

 private:
  [[nodiscard]] Envelope answer_to(const Offer& offer, MessageType type) const;
  [[nodiscard]] std::string cannot_receive(const Offer& offer) const;
  [[nodiscard]] std::vector<GroupIndex> open_sources(const OfferFilter& filter) const;
  [[nodiscard]] const Offer* oldest_match(const OfferFilter& filter) const;
  [[nodiscard]] WaitNote wait_note(const OfferFilter& filter) const;
  const Offer* await_match(const OfferFilter& filter, const std::function<bool()>& keep_waiting);
  std::optional<Offer> leaders_choice(const std::function<const Offer*()>& choose);
  void take(const Offer& offer);

  StreamContext& context_;
  std::weak_ptr<const SharedTransfer> last_queued_;
  int unsettled_ = 0;
  bool has_taken_offers_ = false;
  bool acknowledges_ = false;
};

}  // namespace modqcd::comm

#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <vector>

#include "comm/streams/stream_context.hpp"

namespace modqcd::comm {

/// The sending half of Streams, whose calls of the same names say what these do.
class Sender {
 public:
  explicit Sender(StreamContext& context);

  void send(const std::vector<GroupIndex>& to, const FieldDescription& field,
            const Distribution& distribution, SharedRecords records, const SendOptions& options);
  bool can_send();
  void end_stream(GroupIndex to);

  /// Waits until no rank has more than so many fields in flight.
  void wait_for_slots(int fields_left);

  /// Not collective. Throws if a delivery has failed.
  int fields_in_flight();

 private:
  struct Stream {
    std::uint64_t offered = 0;
    std::uint64_t delivered = 0;  ///< by this rank
    bool ended = false;
  };

  struct InFlight {
    std::uint64_t field;
    GroupIndex to;
    std::uint64_t sequence;
    std::shared_ptr<SharedTransfer> delivery;
  };

  void check_destinations(const std::vector<GroupIndex>& to) const;
  [[nodiscard]] WaitNote wait_note() const;

  StreamContext& context_;
  std::vector<Stream> streams_;  ///< by destination
  std::list<InFlight> in_flight_;
  std::uint64_t fields_sent_ = 0;
};

}  // namespace modqcd::comm

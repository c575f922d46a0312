#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "comm/groups.hpp"
#include "comm/message_queues.hpp"
#include "comm/offer.hpp"

namespace modqcd::comm {

/// A leader's view of the streams into its group: the offers not yet taken, and which streams have
/// ended. It also posts the same to other leaders.
class OfferBoard {
 public:
  /// `groups` must outlive it.
  OfferBoard(const Groups& groups, Communicator leaders);

  void post_offer(GroupIndex to, const Offer& offer);
  void post_end(GroupIndex to, std::uint64_t fields_sent);
  /// Whether all that was posted has gone.
  bool flush() { return outgoing_.flush(); }

  /// Takes in what has arrived, without waiting, and says whether there was anything.
  bool update();

  /// Oldest first.
  [[nodiscard]] const std::list<Offer>& pending() const { return pending_; }
  /// Throws an Error if the offer is not pending.
  void remove(const Offer& offer);

  /// Whether a further offer may come from that group while this one waits.
  [[nodiscard]] bool is_open(GroupIndex from) const;

 private:
  struct Source {
    std::uint64_t offers = 0;
    bool ended = false;
  };

  void take(const ReceiveQueue::Message& announcement);

  const Groups& groups_;
  Communicator leaders_;
  SendQueue outgoing_;
  ReceiveQueue incoming_;
  std::vector<Source> sources_;
  std::list<Offer> pending_;
  int unread_from_self_ = 0;
};

}  // namespace modqcd::comm

#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "comm/groups.hpp"
#include "comm/message_queues.hpp"
#include "comm/streams/offer.hpp"
#include "comm/streams/standstill.hpp"

namespace modqcd::comm {

/// A leader's view of the streams into its group: the offers not yet taken, which streams have
/// ended, and who waits for whom. It also posts the same to other leaders.
class OfferBoard {
 public:
  /// `groups` must outlive it.
  OfferBoard(const Groups& groups, Communicator leaders);

  void post_offer(GroupIndex to, const Offer& offer);
  void post_end(GroupIndex to, std::uint64_t fields_sent);
  /// Adds this group's deeds to the note, and tells all leaders unless it is the same as the last.
  void post_note(WaitNote note);
  void post_goodbyes();
  /// Whether all leaders have said goodbye, and all that was posted has gone.
  bool try_to_close();
  /// The groups that have not said goodbye.
  [[nodiscard]] std::vector<GroupIndex> still_there() const;

  /// Takes in what has arrived, without waiting.
  void update();

  /// Oldest first.
  [[nodiscard]] const std::list<Offer>& pending() const { return pending_; }
  [[nodiscard]] bool is_pending(const Offer& offer) const;
  /// Throws an Error if the offer is not pending.
  void take(const Offer& offer);

  /// Whether a further offer may come from that group while this one waits.
  [[nodiscard]] bool is_open(GroupIndex from) const;
  [[nodiscard]] std::uint64_t offers_from(GroupIndex group) const { return sources_[group].offers; }
  /// The latest of each group.
  [[nodiscard]] const std::vector<WaitNote>& notes() const { return notes_; }

 private:
  struct Source {
    std::uint64_t offers = 0;
    bool ended = false;
    bool has_left = false;
  };

  void post(GroupIndex to, std::string message);
  void read(const ReceiveQueue::Message& announcement);

  const Groups& groups_;
  Communicator leaders_;
  SendQueue outgoing_;
  ReceiveQueue incoming_;
  std::vector<Source> sources_;
  std::vector<WaitNote::Deeds> deeds_;
  std::vector<WaitNote> notes_;
  std::list<Offer> pending_;
};

}  // namespace modqcd::comm

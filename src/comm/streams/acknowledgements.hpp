#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "comm/groups.hpp"
#include "comm/message_queues.hpp"
#include "comm/streams/courier.hpp"
#include "comm/streams/offer.hpp"

namespace modqcd::comm {

/// A leader's list of the fields that it has sent and whose receivers have yet to say that they are
/// done with them. The courier's thread receives these messages, so a host does not have to wait
/// until the sending group has finished a solve.
class Acknowledgements {
 public:
  /// One field's way to one group.
  struct Receipt {
    GroupIndex group = 0;
    std::uint64_t sequence = 0;
  };

  /// `groups` must outlive it.
  Acknowledgements(const Groups& groups, Communicator leaders);

  /// Has `on_settled` called, on any thread, once all the receipts have been settled.
  void expect(const std::string& field, const std::vector<Receipt>& receipts,
              std::function<void()> on_settled, Courier& courier);
  /// Does nothing for a receipt that is not expected. Any thread may call it.
  void settle(const Receipt& receipt);

  /// Throws if a faulty message has come.
  void check() const;
  /// Takes in the last messages, and stops listening.
  void close();
  /// How many receipts are still expected.
  [[nodiscard]] std::size_t count() const;
  /// For each receipt that is still expected, such as: "lat.10" to group 9.
  [[nodiscard]] std::vector<std::string> missing() const;

  /// Acknowledges another group's field.
  void post(const Offer& offer);
  /// Whether the other groups have taken in all that was posted.
  bool flush() { return outgoing_.flush(); }

 private:
  class Listener;

  struct Field {
    std::string name;
    std::size_t receipts_left = 0;
    std::function<void()> on_settled;
  };

  const Groups& groups_;
  Communicator leaders_;
  SendQueue outgoing_;
  mutable std::mutex mutex_;
  std::map<std::pair<GroupIndex, std::uint64_t>, std::shared_ptr<Field>> expected_;
  std::shared_ptr<SharedTransfer> listener_;  ///< from the first field on
};

}  // namespace modqcd::comm

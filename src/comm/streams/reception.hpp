#pragma once

#include <map>
#include <string>

#include "comm/communicator.hpp"
#include "comm/message_queues.hpp"
#include "comm/streams/courier.hpp"
#include "comm/streams/offer.hpp"
#include "comm/streams/packets.hpp"

namespace modqcd::comm {

/// The receiver's end of one transfer, on one rank: asks each sending rank for the overlap of their
/// boxes, and unpacks what comes.
class Reception : public Transfer {
 public:
  /// `link` leads to the sending group, and `own_group` is this rank's.
  Reception(const Offer& offer, std::string sender_name, Communicator link, GroupIndex own_group,
            const Box& own_box, LocalRecords<std::byte> records);

  /// Errors name the sender and the field.
  bool advance() override;
  [[nodiscard]] bool done() override { return awaited_ranks_ == 0 && requests_.flush(); }
  [[nodiscard]] std::string awaited() const override;

 private:
  std::string field_name_;
  std::string sender_name_;
  Communicator link_;
  LocalRecords<std::byte> records_;
  SendQueue requests_;
  ReceiveQueue packets_;
  std::map<int, PacketReader> readers_;  ///< by sending rank
  int awaited_ranks_ = 0;
};

}  // namespace modqcd::comm

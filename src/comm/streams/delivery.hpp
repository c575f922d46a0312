#pragma once

#include <list>
#include <memory>
#include <string>

#include "comm/communicator.hpp"
#include "comm/message_queues.hpp"
#include "comm/streams/courier.hpp"
#include "comm/streams/packets.hpp"

namespace modqcd::comm {

/// This rank's part of a field that has been sent, shared by its deliveries to several groups.
struct StagedField {
  std::string name;
  Distribution distribution;
  LocalRecords<const std::byte> records;
  std::shared_ptr<const void> owner;
};

/// The sender's end of one transfer, on one rank: answers the receiving ranks' requests until each
/// of its sites has been asked for.
class Delivery : public Transfer {
 public:
  struct Destination {
    GroupIndex index;
    std::string name;
    Communicator link;
  };

  Delivery(std::shared_ptr<const StagedField> field, Destination to, const PacketHeader& header,
           std::size_t packet_bytes);

  bool advance() override;
  [[nodiscard]] bool done() override { return !expects_requests() && replies_.empty(); }
  [[nodiscard]] std::string awaited() const override;

 private:
  struct Reply {
    Reply(int to_rank, PacketWriter packets) : rank(to_rank), writer(std::move(packets)) {}

    int rank;
    PacketWriter writer;
    SendQueue in_flight;
  };

  [[nodiscard]] bool expects_requests() const;
  void take_request(const ReceiveQueue::Message& request);
  bool advance(Reply& reply);

  std::shared_ptr<const StagedField> field_;
  Destination to_;
  PacketHeader header_;
  std::size_t packet_bytes_;
  Box box_;
  SiteIndex unrequested_sites_;
  bool is_taken_ = false;
  ReceiveQueue requests_;
  std::list<Reply> replies_;
};

}  // namespace modqcd::comm

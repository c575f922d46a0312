#pragma once

#include <cstdint>

#include "comm/groups.hpp"
#include "comm/records/distribution.hpp"
#include "comm/records/field_description.hpp"

namespace modqcd::comm {

enum class TransferMode : std::uint32_t {
  parallel,  ///< each rank sends straight to the ranks that need its sites
  serial     ///< the whole field passes through the leaders of both groups
};

/// A field that a group has sent to this one, and that waits to be received.
struct Offer {
  GroupIndex from = 0;
  std::uint64_t sequence = 0;  ///< counts the fields from that group to this one
  FieldDescription field;      ///< its type is that on the wire
  Distribution distribution;   ///< over the sender's ranks
  TransferMode mode = TransferMode::parallel;
  bool takes_acknowledgement = false;  ///< whether its sender listens for one
};

}  // namespace modqcd::comm

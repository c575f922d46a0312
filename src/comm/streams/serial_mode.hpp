#pragma once

#include <cstddef>
#include <span>

#include "base/host_buffer.hpp"
#include "comm/communicator.hpp"
#include "comm/records/distribution.hpp"

// The serial mode: a group's leader holds the whole field while it crosses between groups.

namespace modqcd::comm {

/// The same field with every site on rank 0.
Distribution on_leader(Distribution distribution);

/// Room for the whole field on the leader, and nothing elsewhere. Collective.
HostBuffer gateway_buffer(const Communicator& ranks, const Distribution& distribution,
                          std::size_t record_bytes);

/// Both are collective.
HostBuffer gather_on_leader(const Communicator& ranks, const Distribution& distribution,
                            std::size_t record_bytes, std::span<const std::byte> own_records);
void scatter_from_leader(const Communicator& ranks, const Distribution& distribution,
                         std::size_t record_bytes, std::span<const std::byte> whole,
                         std::span<std::byte> own_records);

}  // namespace modqcd::comm

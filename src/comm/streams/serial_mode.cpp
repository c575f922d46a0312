#include "comm/streams/serial_mode.hpp"

#include <algorithm>
#include <cstring>

#include "comm/files/slabs.hpp"

namespace modqcd::comm {

Distribution on_leader(Distribution distribution) {
  std::ranges::fill(distribution.boxes, Box{});
  distribution.boxes.front().extents = distribution.lattice;
  return distribution;
}

HostBuffer gateway_buffer(const Communicator& ranks, const Distribution& distribution,
                          std::size_t record_bytes) {
  HostBuffer whole;
  ranks.agree([&] {
    if (ranks.is_leader()) whole = HostBuffer(distribution.sites() * record_bytes);
  });
  return whole;
}

HostBuffer gather_on_leader(const Communicator& ranks, const Distribution& distribution,
                            std::size_t record_bytes, std::span<const std::byte> own_records) {
  HostBuffer whole = gateway_buffer(ranks, distribution, record_bytes);
  const auto store = [&](const Run& sites, std::span<const std::byte> records) {
    std::memcpy(&whole.bytes()[sites.first * record_bytes], records.data(), records.size());
  };
  gather_slabs(ranks, distribution, record_bytes, own_records, store, {.through_leader = true});
  return whole;
}

void scatter_from_leader(const Communicator& ranks, const Distribution& distribution,
                         std::size_t record_bytes, std::span<const std::byte> whole,
                         std::span<std::byte> own_records) {
  const auto load = [&](const Run& sites, std::span<std::byte> records) {
    std::memcpy(records.data(), &whole[sites.first * record_bytes], records.size());
  };
  scatter_slabs(ranks, distribution, record_bytes, own_records, load, {.through_leader = true});
}

}  // namespace modqcd::comm

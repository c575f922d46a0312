#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/host_buffer.hpp"
#include "comm/communicator.hpp"
#include "comm/records/distribution.hpp"
#include "modqcd/field.hpp"

namespace modqcd::api {

/// A host's layout, checked and put together over its ranks.
class HostLayout {
 public:
  /// Collective; all ranks throw the same InputError.
  HostLayout(const comm::Communicator& ranks, const Layout& layout);

  [[nodiscard]] const comm::Distribution& distribution() const { return distribution_; }
  [[nodiscard]] bool is_canonical() const { return positions_.empty(); }

  /// Throws an InputError unless `records` has exactly the size that this rank's sites need.
  void check(std::span<const std::byte> records, std::size_t record_bytes) const;

  /// The first copies the host's records into canonical order, and the second copies them back.
  [[nodiscard]] HostBuffer read(std::span<const std::byte> hosts, std::size_t record_bytes) const;
  void write(std::span<const std::byte> canonical, std::span<std::byte> hosts,
             std::size_t record_bytes) const;

 private:
  comm::Distribution distribution_;
  int rank_;
  std::vector<SiteIndex> positions_;  ///< of each record in the host's buffer
};

}  // namespace modqcd::api

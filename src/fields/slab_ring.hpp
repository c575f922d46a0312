// Carries data between a GPU and ordinary host memory in slabs, through a ring of pinned slots.
// One thread copies far slower than the bus, so each slot's host copy has a thread of its own.
#pragma once

#include <cstddef>
#include <functional>

#include "base/geometry.hpp"

namespace modqcd {

/// The same stretch of each of some site records, or the whole of each.
template <class Byte>
struct RecordParts {
  Byte* first = nullptr;
  SiteIndex sites = 0;
  std::size_t bytes = 0;   ///< of each part
  std::size_t stride = 0;  ///< from one to the next
};

/// On the host alone: `packed` has the parts side by side.
void gather_parts(const RecordParts<const std::byte>& parts, std::byte* packed);
void scatter_parts(const RecordParts<std::byte>& parts, const std::byte* packed);

/// Copies between the device and `slab`, which has the parts of `count` sites side by side. It is
/// done with the slab when it returns.
using SlabCopy = std::function<void(SiteIndex first_site, SiteIndex count, std::byte* slab)>;

void upload_in_slabs(const RecordParts<const std::byte>& parts, const SlabCopy& to_device);
void download_in_slabs(const RecordParts<std::byte>& parts, const SlabCopy& from_device);

/// In a GPU build, pins the ring's memory now. The first copy would otherwise have to.
void reserve_slab_ring();

}  // namespace modqcd

#include "fields/slab_ring.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "fields/back_end/runtime.hpp"
#include "fields/site_copy.hpp"

namespace modqcd {
namespace {

constexpr int slots = 10;
constexpr std::size_t usual_slot_bytes = std::size_t{8} << 20;

template <class Byte>
class SlabRing {
 public:
  explicit SlabRing(const RecordParts<Byte>& all)
      : all_(all),
        slot_bytes_(std::max(usual_slot_bytes, all.bytes)),
        slab_sites_(static_cast<SiteIndex>(slot_bytes_ / all.bytes)),
        memory_(staging_memory(slots * slot_bytes_).data()) {}

  [[nodiscard]] SiteIndex slabs() const { return (all_.sites + slab_sites_ - 1) / slab_sites_; }

  /// Calls copy(parts, slot) on a thread of its own.
  template <class Copy>
  void start_host_copy(SiteIndex slab, const Copy& copy) {
    host_copies_[slab % slots] = std::async(std::launch::async, copy, parts(slab), slot(slab));
  }

  /// First waits for the host's copy that uses the same slot.
  void copy_on_device(SiteIndex slab, const SlabCopy& copy) {
    if (host_copies_[slab % slots].valid()) host_copies_[slab % slots].get();
    copy(slab * slab_sites_, parts(slab).sites, slot(slab));
  }

 private:
  [[nodiscard]] std::byte* slot(SiteIndex slab) const {
    return memory_ + slab % slots * slot_bytes_;
  }
  [[nodiscard]] RecordParts<Byte> parts(SiteIndex slab) const {
    const SiteIndex first = slab * slab_sites_;
    return {all_.first + first * all_.stride, std::min(slab_sites_, all_.sites - first), all_.bytes,
            all_.stride};
  }

  RecordParts<Byte> all_;
  std::size_t slot_bytes_;
  SiteIndex slab_sites_;
  std::byte* memory_;
  std::array<std::future<void>, slots> host_copies_;  ///< their destructors wait
};

void copy_parts(const std::byte* from, std::size_t from_stride, std::byte* to,
                std::size_t to_stride, SiteIndex sites, std::size_t bytes) {
  if (from_stride == bytes && to_stride == bytes) {
    std::copy_n(from, sites * bytes, to);
    return;
  }
  for (SiteIndex site = 0; site < sites; ++site)
    std::copy_n(from + site * from_stride, bytes, to + site * to_stride);
}

}  // namespace

void gather_parts(const RecordParts<const std::byte>& parts, std::byte* packed) {
  copy_parts(parts.first, parts.stride, packed, parts.bytes, parts.sites, parts.bytes);
}

void scatter_parts(const RecordParts<std::byte>& parts, const std::byte* packed) {
  copy_parts(packed, parts.bytes, parts.first, parts.stride, parts.sites, parts.bytes);
}

void upload_in_slabs(const RecordParts<const std::byte>& parts, const SlabCopy& to_device) {
  SlabRing ring(parts);
  SiteIndex started = 0;
  for (SiteIndex slab = 0; slab < ring.slabs(); ++slab) {
    for (; started < std::min(slab + slots, ring.slabs()); ++started)
      ring.start_host_copy(started, gather_parts);
    ring.copy_on_device(slab, to_device);
  }
}

void download_in_slabs(const RecordParts<std::byte>& parts, const SlabCopy& from_device) {
  SlabRing ring(parts);
  for (SiteIndex slab = 0; slab < ring.slabs(); ++slab) {
    ring.copy_on_device(slab, from_device);
    ring.start_host_copy(slab, scatter_parts);
  }
}

void reserve_slab_ring() {
  if (back_end().is_gpu) staging_memory(slots * usual_slot_bytes);
}

}  // namespace modqcd

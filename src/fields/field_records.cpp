#include "fields/field_records.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <future>
#include <string>

#include "base/errors.hpp"
#include "fields/back_end/runtime.hpp"
#include "fields/site_copy.hpp"

namespace modqcd {
namespace {

RecordPrecision precision_of(const SiteRecords& records, int components) {
  for (const RecordPrecision precision : {RecordPrecision::single, RecordPrecision::full}) {
    if (records.record_bytes() == record_bytes(components, precision)) return precision;
  }
  throw Error("site records of " + std::to_string(records.record_bytes()) +
              " bytes do not fit a field of " + std::to_string(components) + " complex numbers");
}

SiteRun sites_of(const SiteRecords& records, const Field& field) {
  const Box local = field.lattice().local_box();
  Box region = records.box();
  if (region.sites() > 0 && intersection(region, local) != region) {
    throw Error("site records at " + to_string(region.origin, ",") + " of extents " +
                to_string(region.extents) + " lie outside this rank's part of the field");
  }
  for (int mu = 0; mu < dimensions; ++mu) region.origin[mu] -= local.origin[mu];
  return {region, 0, region.sites(), precision_of(records, field.components())};
}

/// Carries records between a GPU and ordinary host memory in slabs, through a ring of pinned slots.
/// One thread copies far slower than the bus, so each slot's host copy has a thread of its own.
class SlabRing {
 public:
  SlabRing(const SiteRun& all, std::size_t record_bytes)
      : all_(all),
        record_bytes_(record_bytes),
        slab_sites_(static_cast<SiteIndex>(std::max<std::size_t>(slab_bytes / record_bytes, 1))),
        memory_(staging_memory(slots * bytes(slab_sites_)).data()) {}

  void download(const Field& field, std::byte* records) {
    for (SiteIndex slab = 0; slab < slabs(); ++slab) {
      wait_for_host_copy(slab);
      copy_out(field, run(slab), slot(slab));
      start_host_copy(slab, records + bytes(run(slab).first), slot(slab));
    }
  }

  void upload(const Field& field, const std::byte* records) {
    SiteIndex started = 0;
    for (SiteIndex slab = 0; slab < slabs(); ++slab) {
      for (; started < std::min(slab + slots, slabs()); ++started) {
        start_host_copy(started, slot(started), records + bytes(run(started).first));
      }
      wait_for_host_copy(slab);
      copy_in(field, run(slab), slot(slab));
    }
  }

 private:
  static constexpr int slots = 10;
  static constexpr std::size_t slab_bytes = std::size_t{8} << 20;

  [[nodiscard]] std::size_t bytes(SiteIndex sites) const { return sites * record_bytes_; }
  [[nodiscard]] SiteIndex slabs() const { return (all_.count + slab_sites_ - 1) / slab_sites_; }
  [[nodiscard]] std::byte* slot(SiteIndex slab) const {
    return memory_ + bytes(slab % slots * slab_sites_);
  }
  [[nodiscard]] SiteRun run(SiteIndex slab) const {
    const SiteIndex first = slab * slab_sites_;
    return {all_.region, first, std::min(slab_sites_, all_.count - first), all_.precision};
  }

  void start_host_copy(SiteIndex slab, std::byte* to, const std::byte* from) {
    host_copies_[slab % slots] =
        std::async(std::launch::async,
                   [to, from, size = bytes(run(slab).count)] { std::memcpy(to, from, size); });
  }
  void wait_for_host_copy(SiteIndex slab) {
    if (host_copies_[slab % slots].valid()) host_copies_[slab % slots].get();
  }

  SiteRun all_;
  std::size_t record_bytes_;
  SiteIndex slab_sites_;
  std::byte* memory_;
  std::array<std::future<void>, slots> host_copies_;  ///< their destructors wait
};

}  // namespace

SiteRecords to_records(const Field& field, RecordPrecision precision) {
  SiteRecords records(field.lattice().local_box(), record_bytes(field.components(), precision));
  copy_to_records(field, records);
  return records;
}

void copy_to_records(const Field& field, SiteRecords& records) {
  const SiteRun sites = sites_of(records, field);
  if (back_end().is_gpu) {
    SlabRing(sites, records.record_bytes()).download(field, records.bytes().data());
  } else {
    copy_out(field, sites, records.bytes().data());
  }
}

void copy_from_records(const Field& field, const SiteRecords& records) {
  const SiteRun sites = sites_of(records, field);
  if (back_end().is_gpu) {
    SlabRing(sites, records.record_bytes()).upload(field, records.bytes().data());
  } else {
    copy_in(field, sites, records.bytes().data());
  }
}

}  // namespace modqcd

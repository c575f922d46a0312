// Copies between a field's own layout and site records. Halos and whole fields both use it.
#pragma once

#include <cstddef>
#include <span>

#include "fields/field_records.hpp"

namespace modqcd {

/// Consecutive sites in the canonical order of a region.
struct SiteRun {
  Box region;  ///< counted from the corner of the local box; may reach into the halo
  SiteIndex first = 0;
  SiteIndex count = 0;
  RecordPrecision precision = RecordPrecision::full;
};

/// Host memory, which is pinned in a GPU build. There is one such area, so each call reuses it.
std::span<std::byte> staging_memory(std::size_t bytes);

/// `records` is host memory, free again on return. A GPU needs room for a copy of the run.
void copy_out(const Field& field, const SiteRun& run, std::byte* records);
void copy_in(const Field& field, const SiteRun& run, const std::byte* records);

}  // namespace modqcd

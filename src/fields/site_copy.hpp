// The one way between a field's layout and site records, for halos and for whole fields.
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

/// Host memory, pinned in a GPU build. There is one such area: the next call takes it over.
std::span<std::byte> staging_memory(std::size_t bytes);

/// `records` is host memory, done with on return. A GPU holds a copy of the run on the way.
void copy_out(const Field& field, const SiteRun& run, std::byte* records);
void copy_in(const Field& field, const SiteRun& run, const std::byte* records);

}  // namespace modqcd

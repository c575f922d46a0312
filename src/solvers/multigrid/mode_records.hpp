// Compressed modes as site records, which any layout can take over bit for bit.
#pragma once

#include "base/site_records.hpp"
#include "solvers/multigrid/compressed_modes.hpp"

namespace modqcd {

/// A site's record has its share of the basis, as copy_to_packed_records gives it. Then it has its
/// share of the numbers [mode][component] of its block, which are dealt out in equal runs to the
/// block's sites in canonical order, and padded with zeros.
std::size_t mode_record_bytes(const CompressionSettings& settings, int ls);

SiteRecords to_records(const CompressedModes& modes);

/// Collective.
CompressedModes modes_from_records(const FermionSpace& space, const CompressionSettings& settings,
                                   const SiteRecords& records);

}  // namespace modqcd

#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "comm/communicator.hpp"
#include "comm/records/distribution.hpp"

// Moves a field between the ranks' boxes and slabs: bounded pieces of the whole field in canonical
// order, such as a file holds.

namespace modqcd::comm {

struct SlabOptions {
  /// Whether rank 0 handles every slab, in rising order, as a serial library needs. Otherwise each
  /// rank handles an equal, contiguous share of the field.
  bool through_leader = false;
  /// A slab holds at most this much, or else one unit.
  std::size_t slab_bytes = std::size_t{1} << 21;
  /// Slabs start at multiples of this many sites: whole rows or time slices, for example.
  SiteIndex unit_sites = 1;
};

/// Fills `records` with those of `sites`. It must not communicate.
using SlabSource = std::function<void(const Run& sites, std::span<std::byte> records)>;
/// Takes the records of `sites`. It must not communicate.
using SlabSink = std::function<void(const Run& sites, std::span<const std::byte> records)>;

/// Fills each rank's `own_records`. Over all ranks, `source` is asked for each site exactly once,
/// so it is the place to read, sum checksums and decode. Collective; if `source` throws on any
/// rank, all ranks throw that error.
void scatter_slabs(const Communicator& ranks, const Distribution& distribution,
                   std::size_t record_bytes, std::span<std::byte> own_records,
                   const SlabSource& source, const SlabOptions& options = {});

/// The reverse: over all ranks, `sink` is given each site exactly once.
void gather_slabs(const Communicator& ranks, const Distribution& distribution,
                  std::size_t record_bytes, std::span<const std::byte> own_records,
                  const SlabSink& sink, const SlabOptions& options = {});

}  // namespace modqcd::comm

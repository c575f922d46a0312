#pragma once

#include "base/site_records.hpp"
#include "chroma/generator.hpp"

namespace modqcd::chroma {

/// Chroma's WEAK_FIELD and DISORDERED.
enum class RandomLinks { weak, disordered };

/// How many random fields they draw.
int draws_of(RandomLinks kind);

/// The random links in one box of the lattice.
SiteRecords random_links(RandomLinks kind, const Generator& generator, const Coordinate& lattice,
                         const Box& box);

}  // namespace modqcd::chroma

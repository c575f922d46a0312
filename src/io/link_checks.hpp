#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/site_records.hpp"
#include "fields/lattice.hpp"

/// Checks of a gauge field that work on its site records in place. Unlike the kernels, they need
/// no second copy of the field and no GPU, and take any decomposition.
namespace modqcd::io {

/// Says what is wrong with the first link that is not in SU(3), if there is one. The sites are
/// consecutive in the canonical order.
std::optional<std::string> find_bad_link(std::span<const double> links, SiteIndex first_site,
                                         const Coordinate& lattice);

/// Means of Re tr / 3.
struct LinkAverages {
  double plaquette = 0;
  double link_trace = 0;
};

/// Collective.
LinkAverages link_averages(const SiteRecords& links, const Lattice& lattice);

}  // namespace modqcd::io

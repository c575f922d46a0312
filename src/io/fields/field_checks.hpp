#pragma once

#include <optional>
#include <span>
#include <string>

#include "io/fields/field_file.hpp"

/// Checks that work on site records in place. Unlike the kernels, they need no second copy of the
/// field and no GPU, and take any decomposition.
namespace modqcd::io {

/// Says what is wrong with the first of these consecutive sites that has a number that is not
/// finite, or a link that is not in SU(3).
std::optional<std::string> find_fault(const FieldHeader& header, std::span<const double> reals,
                                      SiteIndex first_site);

/// Collective.
LinkAverages link_averages(const SiteRecords& links, const Lattice& lattice);

}  // namespace modqcd::io

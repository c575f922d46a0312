#pragma once

#include <filesystem>

#include "fields/field.hpp"
#include "io/fields/gauge_file.hpp"

namespace modqcd {

/// Reads a configuration that a chain has stored. Throws an InputError if the history beside it
/// says that the chain had other links after that trajectory. Collective.
io::GaugeConfiguration read_chain_links(const std::filesystem::path& file, int trajectory,
                                        const Lattice& lattice);

/// The links that were read from a file, for a chain to go on from. Throws an InputError if they
/// have open boundaries. Collective.
GaugeField periodic_links(const SiteRecords& records, const std::filesystem::path& file,
                          const Lattice& lattice);

}  // namespace modqcd

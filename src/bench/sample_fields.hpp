#pragma once

#include <filesystem>

#include "fields/field.hpp"

namespace modqcd::bench {

/// These random links depend on the process grid, so use them only for timing.
GaugeField random_links(const Lattice& lattice);

/// The links of a file, repeated periodically if the lattice is larger. Collective.
GaugeField repeated_links(const std::filesystem::path& path, const Lattice& lattice);

}  // namespace modqcd::bench

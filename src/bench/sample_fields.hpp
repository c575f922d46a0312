#pragma once

#include <filesystem>

#include "fields/field.hpp"

namespace modqcd::bench {

/// Random, but different on different process grids: good for timing only.
GaugeField random_links(const Lattice& lattice);

/// The links of a file, repeated periodically if the lattice is larger. Collective.
GaugeField repeated_links(const std::filesystem::path& path, const Lattice& lattice);

}  // namespace modqcd::bench

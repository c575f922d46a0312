#pragma once

#include <filesystem>
#include <optional>

#include "base/geometry.hpp"
#include "io/result_directory.hpp"
#include "schedule/costs.hpp"

/// The costs that runs leave in their directory, for later runs and for `plan`. They only steer and
/// predict, so a file that cannot be read or written is worth a warning and no more.
namespace modqcd {

/// Scaled to this lattice, if they were measured on another. Nothing if there are none.
std::optional<Costs> read_costs(const std::filesystem::path& file, const Coordinate& lattice);

/// Needs the DirectoryLock.
void write_costs(const Costs& costs, const io::ResultDirectory& directory,
                 const Coordinate& lattice);

}  // namespace modqcd

#pragma once

#include <map>
#include <string>
#include <vector>

#include "tasks/registry.hpp"

namespace modqcd {

/// Reads `{ file = ..., count = ... }`, and gives equally many positions for each configuration, by
/// its name. With `is_time_only`, the file has only t, and x, y and z are zero.
std::map<std::string, std::vector<Coordinate>> read_position_files(const Parameter& table,
                                                                   const TaskSetup& setup,
                                                                   bool is_time_only);

}  // namespace modqcd

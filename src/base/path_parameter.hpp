#pragma once

#include <string>

#include "base/parameter.hpp"

namespace modqcd {

/// The text of a path or a pattern of paths. Refuses what was meant for a shell or for Windows,
/// such as "~/results", which would otherwise make a folder named "~".
const std::string& read_path(const Parameter& value);

}  // namespace modqcd

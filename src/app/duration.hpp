#pragma once

#include <string>

namespace modqcd::app {

/// The seconds in H:MM:SS, or in Slurm's D-HH:MM:SS. Anything else is the parser's error for
/// `option`.
double parse_duration(const std::string& option, const std::string& text);

}  // namespace modqcd::app

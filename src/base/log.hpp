#pragma once

#include <string>
#include <string_view>

namespace modqcd {

/// "1.5 GiB".
std::string format_bytes(double bytes);

}  // namespace modqcd

/// Each call writes one whole line at once, so that lines of different ranks and threads do not
/// mix. The caller decides which rank speaks.
namespace modqcd::log {

/// To standard output.
void info(std::string_view line);
/// Throws an Error if a line of info() was lost, as on a full disk. The work goes on until then.
void check_output();

/// To standard error, after "modqcd: note: ", "modqcd: warning: " or "modqcd: error: ".
void note(std::string_view line);
void warning(std::string_view line);
void error(std::string_view line);

}  // namespace modqcd::log

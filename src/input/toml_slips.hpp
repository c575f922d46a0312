#pragma once

#include <string>
#include <string_view>

namespace modqcd::input {

/// What to add to the TOML parser's complaint about this line, counted from 1: the line itself, and
/// how to mend it if the slip is a common one.
std::string explain_slip(std::string_view text, std::size_t line);

}  // namespace modqcd::input

#pragma once

#include <string>

#include "base/parameter.hpp"

namespace modqcd::input {

/// Messages call the text `name`.
Parameter parse_toml(const std::string& text, const std::string& name);

/// Applies one `--set KEY=VALUE`. The value is TOML, or else a plain string.
void apply_override(Parameter& job, const std::string& assignment);

}  // namespace modqcd::input

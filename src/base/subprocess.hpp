#pragma once

#include <optional>
#include <string>

namespace modqcd {

/// Quotes any text so that the shell takes it as one word.
std::string shell_word(const std::string& text);

/// Runs a shell command to its end. Returns its standard output if it succeeded.
std::optional<std::string> output_of(const std::string& command);

}  // namespace modqcd

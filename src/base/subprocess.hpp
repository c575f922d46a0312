#pragma once

#include <optional>
#include <string>

namespace modqcd {

/// One word for the shell, whatever it holds.
std::string shell_word(const std::string& text);

/// Runs a shell command to its end. Returns its standard output if it succeeded.
std::optional<std::string> output_of(const std::string& command);

}  // namespace modqcd

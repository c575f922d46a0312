#include "base/path_parameter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace modqcd {

const std::string& read_path(const Parameter& value) {
  const std::string& text = value.text();
  if (text.empty()) value.refuse("must not be empty");
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; })) {
    value.refuse("has a control character, as \\n or \\t gives; separate folders with '/'");
  }
  std::filesystem::path start;
  for (const std::filesystem::path& part : std::filesystem::path(text)) {
    const bool is_for_shell =
        part.native().starts_with('$') || (start.empty() && part.native().starts_with('~'));
    start /= part;
    std::error_code absent;
    if (is_for_shell && !exists(start, absent)) {
      value.refuse(
          fmt::format("has '{}', which only a shell expands; write the path out", part.native()));
    }
  }
  return text;
}

}  // namespace modqcd

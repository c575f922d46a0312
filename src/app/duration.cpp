#include "app/duration.hpp"

#include <CLI/Error.hpp>
#include <regex>

namespace modqcd::app {

double parse_duration(const std::string& option, const std::string& text) {
  std::smatch parts;
  if (!std::regex_match(text, parts,
                        std::regex(R"((?:(\d{1,4})-)?(\d{1,5}):([0-5]\d):([0-5]\d))"))) {
    throw CLI::ValidationError(option, "expected H:MM:SS, such as 23:50:00, not '" + text + "'");
  }
  const auto number = [&](int part) { return parts[part].matched ? std::stod(parts[part]) : 0; };
  return ((number(1) * 24 + number(2)) * 60 + number(3)) * 60 + number(4);
}

}  // namespace modqcd::app

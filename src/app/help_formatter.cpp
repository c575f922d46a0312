#include "app/help_formatter.hpp"

#include <algorithm>

namespace modqcd::app {
namespace {

constexpr std::size_t line_width = 100;

std::string wrapped(std::string text, std::size_t width) {
  for (std::size_t start = 0; text.size() - start > width;) {
    const std::size_t gap = text.rfind(' ', start + width);
    if (gap == std::string::npos || gap < start) break;
    text[gap] = '\n';
    start = gap + 1;
  }
  return text;
}

/// CLI11 names a C++ type, and then its checks: "INT:INT in [1 - 12]" or "TEXT:{32,64}".
std::string value_name(const CLI::Option& option) {
  std::string name = option.get_type_name();
  if (name.starts_with("TEXT:{")) {
    std::ranges::replace(name, ',', '|');
    return name.substr(name.find('{') + 1, name.find('}') - name.find('{') - 1);
  }
  if (name.starts_with("INT") || name.starts_with("UINT")) return "N";
  return name.starts_with("FLOAT") ? "NUMBER" : name;
}

}  // namespace

std::string HelpFormatter::make_option_opts(const CLI::Option* option) const {
  if (option->get_positional() || option->get_type_size() == 0) return "";
  return " " + value_name(*option);
}

std::string HelpFormatter::make_option_desc(const CLI::Option* option) const {
  std::string text = option->get_description();
  if (!option->get_default_str().empty()) text += "; " + option->get_default_str() + " by default";
  if (option->get_required() && !option->get_positional()) text += " (required)";
  return wrapped(text, line_width - get_column_width());
}

}  // namespace modqcd::app

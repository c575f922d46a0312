#include "input/file_patterns.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <span>
#include <utility>

namespace modqcd::input {
namespace {

/// Takes one character, or a whole number, from the front of `text`. The result sorts as it should:
/// numbers by their length without leading zeros, and then by their digits.
std::pair<std::size_t, std::string_view> take_token(std::string_view& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  std::string_view token = text.substr(0, std::max<std::size_t>(digits, 1));
  text.remove_prefix(token.size());
  if (digits == 0) return {0, token};
  token.remove_prefix(std::min(token.find_first_not_of('0'), token.size() - 1));
  return {token.size(), token};
}

}  // namespace

bool in_natural_order(std::string_view a, std::string_view b) {
  std::string_view rest_of_a = a;
  std::string_view rest_of_b = b;
  while (!rest_of_a.empty() && !rest_of_b.empty()) {
    const auto token_of_a = take_token(rest_of_a);
    const auto token_of_b = take_token(rest_of_b);
    if (token_of_a != token_of_b) return token_of_a < token_of_b;
  }
  return rest_of_a.empty() == rest_of_b.empty() ? a < b : rest_of_a.empty();
}

std::vector<std::string> matching_files(const std::string& pattern) {
  std::error_code ignored;
  if (std::filesystem::exists(pattern, ignored)) return {pattern};

  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&matches, globfree);
  std::vector<std::string> files;
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches) != 0) return files;
  for (const char* match : std::span(matches.gl_pathv, matches.gl_pathc)) {
    if (!std::filesystem::is_directory(match, ignored)) files.emplace_back(match);
  }
  std::sort(files.begin(), files.end(), in_natural_order);
  return files;
}

}  // namespace modqcd::input

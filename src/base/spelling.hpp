#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace modqcd {

/// The candidate of which `word` is most likely a misspelling, if any is close.
std::optional<std::string_view> nearest_word(std::string_view word,
                                             const std::vector<std::string_view>& candidates);

/// "did you mean 'mass'?", or else "expected one of: mass, m5, ls".
std::string suggest(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace modqcd

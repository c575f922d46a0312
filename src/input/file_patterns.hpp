#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace modqcd::input {

/// Compares runs of digits as numbers, so that "lat.90" comes before "lat.100".
bool in_natural_order(std::string_view a, std::string_view b);

/// The files that a shell pattern matches, in natural order. A path that exists stands for itself.
std::vector<std::string> matching_files(const std::string& pattern);

}  // namespace modqcd::input

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace modqcd::io {

/// All bytes of a file or pipe. `what` is its name in messages, such as "job". Throws an InputError
/// as soon as it has more than `largest_mib`.
std::string read_text_file(const std::filesystem::path& path, std::string_view what,
                           std::size_t largest_mib);

}  // namespace modqcd::io

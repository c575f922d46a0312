#pragma once

#include <filesystem>
#include <vector>

namespace modqcd::bench {

/// Asks the system to forget the files below these folders. Returns the share of their pages that
/// it still holds, as it must on a file system in memory.
double drop_from_page_cache(const std::vector<std::filesystem::path>& folders);

}  // namespace modqcd::bench

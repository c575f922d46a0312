#include "bench/scratch_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace modqcd::bench {

ScratchFolder::ScratchFolder(const std::filesystem::path& directory, const std::string& benchmark,
                             const Layout& layout)
    : path_(layout.groups.world().broadcast_text(directory /
                                                 fmt::format("modqcd-{}-{}", benchmark, getpid()))),
      is_owner_(layout.is_coordinator()) {}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (is_owner_) std::filesystem::remove_all(path_, ignored);
}

}  // namespace modqcd::bench

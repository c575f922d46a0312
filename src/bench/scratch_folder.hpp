#pragma once

#include <filesystem>
#include <string>

#include "run/layout.hpp"

namespace modqcd::bench {

/// A name for a folder of a benchmark's files. They are removed, however the benchmark ends.
class ScratchFolder {
 public:
  /// For a process that works alone.
  ScratchFolder(const std::filesystem::path& directory, const std::string& benchmark);
  /// Collective over the world.
  ScratchFolder(const std::filesystem::path& directory, const std::string& benchmark,
                const Layout& layout);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  bool is_owner_ = true;
};

}  // namespace modqcd::bench

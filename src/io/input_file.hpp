#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

namespace modqcd::io {

/// Throws the InputError "PATH: CAUSE".
[[noreturn]] void refuse(const std::filesystem::path& path, const std::string& cause);

/// Whether the path exists. It is also false if the path cannot be examined.
bool is_there(const std::filesystem::path& path);

/// A file from which one rank reads small pieces, such as headers.
class InputFile {
 public:
  /// Refuses what is missing, unreadable or not a regular file.
  explicit InputFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Gives fewer bytes only where the file ends.
  std::string read(std::uint64_t offset, std::size_t bytes);

 private:
  std::filesystem::path path_;
  std::uint64_t size_ = 0;
  std::ifstream stream_;
};

}  // namespace modqcd::io

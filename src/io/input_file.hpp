#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "base/geometry.hpp"

namespace modqcd::io {

/// Throws the InputError "PATH: CAUSE".
[[noreturn]] void refuse(const std::filesystem::path& path, const std::string& cause);

/// Text from a file, made short and safe enough to quote in a message.
std::string printable(std::string_view text);

/// Refuses a file whose `data_bytes` are not just what its header's lattice needs. Past this check
/// the lattice's volume cannot overflow, and memory for it is in proportion to the file.
void check_data_size(const std::filesystem::path& path, const Coordinate& lattice,
                     std::size_t site_bytes, std::uint64_t data_bytes);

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

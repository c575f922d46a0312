#include "io/fingerprint.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <fstream>

namespace modqcd::io {

std::string fingerprint(std::string_view bytes) {
  return fmt::format("{:016x}", XXH64(bytes.data(), bytes.size(), 0));
}

std::string gauge_file_fingerprint(const std::filesystem::path& path, const Coordinate& lattice) {
  if (path.empty()) return fingerprint(to_string(lattice));
  constexpr std::streamoff end_bytes = 1 << 16;
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  if (!file || size <= 0) return {};
  const std::streamoff length = std::min(size, end_bytes);
  std::string ends(2 * length, '\0');
  file.seekg(0).read(ends.data(), length);
  file.seekg(size - length).read(ends.data() + length, length);
  return file ? fingerprint(ends + std::to_string(size)) : std::string();
}

}  // namespace modqcd::io

#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace modqcd::fuzz {

/// Each fuzzer defines this. Any exception that it lets out is a finding.
void try_input(std::string_view input);

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "not so: %s\n", what);
  std::abort();
}

/// A folder that lasts as long as the process.
inline const std::filesystem::path& scratch_folder() {
  static const struct Folder {
    Folder() { create_directory(path); }
    ~Folder() { remove_all(path); }
    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("modqcd-fuzz-" + std::to_string(getpid()));
  } folder;
  return folder.path;
}

/// Makes that the working directory for a while.
class InScratchFolder {
 public:
  InScratchFolder() { current_path(scratch_folder()); }
  ~InScratchFolder() { current_path(usual_); }
  InScratchFolder(const InScratchFolder&) = delete;
  InScratchFolder& operator=(const InScratchFolder&) = delete;

 private:
  std::filesystem::path usual_ = std::filesystem::current_path();
};

/// Writes the input to a file. Its first "<SITES>" becomes a hole of the size of a 4x4x4x8 gauge
/// field, so that no mutation is spent on the links.
inline std::filesystem::path as_file(std::string_view input) {
  constexpr std::string_view mark = "<SITES>";
  constexpr std::size_t hole_bytes = std::size_t{4} * 4 * 4 * 8 * 72 * sizeof(double);
  std::filesystem::path path = scratch_folder() / "field";
  std::filesystem::remove(path);
  const std::size_t place = input.find(mark);
  std::ofstream(path, std::ios::binary) << input.substr(0, place);
  if (place == std::string_view::npos) return path;
  resize_file(path, place + hole_bytes);
  std::ofstream(path, std::ios::binary | std::ios::app) << input.substr(place + mark.size());
  return path;
}

}  // namespace modqcd::fuzz

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's entry
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  modqcd::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}

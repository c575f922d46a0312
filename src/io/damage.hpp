#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/errors.hpp"
#include "io/input_file.hpp"

/// How stored data that has changed is noticed. docs/results.md has the formats.
namespace modqcd::io {

/// One of modqcd's files does not hold what was written. A caller catches this if it can do without
/// the file, or if it can suggest a better remedy.
class DamagedFile : public InputError {
 public:
  DamagedFile(const std::filesystem::path& path, const std::string& problem,
              const std::string& remedy)
      : InputError(path.string() + ": " + problem + "; " + remedy), problem_(problem) {}

  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  std::string problem_;
};

/// A line after the end of an HDF5 file, with the CRC-32 of all before it. HDF5 ignores it when it
/// reads the file, and cuts it off when it has opened the file for writing.
struct Seal {
  enum class Kind { results, collection };
  static constexpr std::size_t bytes = 31;

  Kind kind = Kind::results;
  std::uint32_t crc = 0;

  /// Takes in the next part of the file.
  void add(std::string_view part);
  [[nodiscard]] std::string line() const;

  /// The seal that the file ends with, if any.
  static std::optional<Seal> of(InputFile& file);
  /// Computes the seal of the file's first `size` bytes.
  static Seal for_start_of(InputFile& file, std::uint64_t size, Kind kind = Kind::results);
};

/// Gives a JSON object of one line a last member "crc32", which covers all before it.
std::string with_checksum(std::string object);

enum class LineCheck { sound, damaged, no_checksum };
LineCheck check_line(std::string_view line);

}  // namespace modqcd::io

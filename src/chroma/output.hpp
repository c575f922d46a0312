#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "chroma/writer.hpp"

namespace modqcd::chroma {

/// A group's output XML, on its leader. Each measurement is in the file as soon as it has ended, so
/// a failure loses none; as in Chroma, only a complete file ends with </chroma>.
class Output {
 public:
  void open(const std::filesystem::path& file);

  /// All that comes before the measurements: the children of `chroma`.
  void begin(const Writer& chroma);
  /// With a file of its own, a measurement leaves only that file's name here.
  void add(const Writer& measurement, const std::optional<std::string>& own_file);
  void finish();

 private:
  void append(const std::string& text);

  std::filesystem::path path_;
  std::ofstream file_;
};

}  // namespace modqcd::chroma

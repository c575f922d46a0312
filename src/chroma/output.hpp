#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "chroma/writer.hpp"

namespace modqcd::chroma {

/// A group's output XML, on its leader. Each measurement is in the file as soon as it has ended, so
/// a failure loses none; as in Chroma, its root is then left open.
class Output {
 public:
  void open(const std::filesystem::path& file, const std::string& root_tag);

  /// All that comes before the measurements: the children of `opening`.
  void begin(const Writer& opening);
  /// With a file of its own, a measurement leaves only that file's name here.
  void add(const Writer& measurement, const std::optional<std::string>& own_file);
  /// A deck that was stopped names the first element that it has not done.
  void finish(const std::optional<std::string>& stopped_before);

 private:
  void append(const std::string& text);

  std::filesystem::path path_;
  std::ofstream file_;
  std::string root_tag_;
  bool has_begun_ = false;
};

/// An existing file of that name is replaced only once the new content is on disk.
void write_whole_file(const std::filesystem::path& file, std::string_view content);

}  // namespace modqcd::chroma

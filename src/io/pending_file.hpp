#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace modqcd::io {

/// Says why a PendingFile could not get this name, if so. Call it to fail before any work.
std::optional<std::string> why_not_writable(const std::filesystem::path& destination,
                                            bool may_add_folders = false);

/// A file that is written under a temporary name, so that a crash or a full disk leaves its
/// destination as it was. It is removed unless committed.
class PendingFile {
 public:
  /// Creates an empty file in a hidden folder of `scratch_directory`, which must be on the
  /// destination's file system and is by default the destination's own.
  explicit PendingFile(std::filesystem::path destination,
                       const std::filesystem::path& scratch_directory = {});
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  [[nodiscard]] const std::filesystem::path& temporary_path() const { return temporary_; }

  /// Removes what killed writers of the same destination left behind. One that is still at work
  /// will fail to commit.
  void remove_leftovers() const;

  void append(std::span<const std::byte> bytes);
  void append(std::string_view text) { append(std::as_bytes(std::span(text))); }

  /// Puts the content on disk, and then gives it the destination's name.
  void commit();

 private:
  [[noreturn]] void throw_system_error() const;

  std::filesystem::path destination_;
  /// All writers of this destination use it, so their files are found without a long listing.
  std::filesystem::path folder_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

}  // namespace modqcd::io

#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace modqcd::io {

/// Stated in the first line of each timeline.
inline constexpr int timeline_version = 2;

struct ResultFile {
  std::string configuration;  ///< such as "lat.100", or "a/lat.100" in chain a
  std::filesystem::path path;
};

/// Where a job's results and its work in progress lie. Configurations go by their names.
class ResultDirectory {
 public:
  explicit ResultDirectory(std::filesystem::path root) : root_(std::move(root)) {}

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] std::filesystem::path result(const std::string& configuration) const;
  /// All files that are named like results, whatever they hold, in no order. Throws an InputError
  /// if the directory cannot be listed.
  [[nodiscard]] std::vector<ResultFile> possible_results() const;
  /// The folder of the finished steps of a result file that is not complete yet.
  [[nodiscard]] std::filesystem::path pieces(const std::string& configuration) const;
  [[nodiscard]] std::filesystem::path timelines() const { return work() / "timeline"; }
  /// What the runs so far have measured of steps and transfers.
  [[nodiscard]] std::filesystem::path costs() const { return work() / "costs.json"; }
  /// For files that are being written.
  [[nodiscard]] std::filesystem::path scratch() const { return work() / "scratch"; }
  [[nodiscard]] std::filesystem::path lock() const { return work() / "lock"; }
  /// A line for each input file that a run has read and found to fit its results.
  [[nodiscard]] std::filesystem::path checked_files() const { return work() / "checked.txt"; }
  /// The folder of the earlier forms of a result file that a user has opened for writing.
  [[nodiscard]] std::filesystem::path edited(const std::string& configuration) const {
    return work() / "edited" / configuration;
  }
  /// A line for each failure that the latest run skipped.
  [[nodiscard]] std::filesystem::path skip_list() const { return work() / "skipped.txt"; }
  /// The folder of a file for each field that an outside group has yet to acknowledge.
  [[nodiscard]] std::filesystem::path unacknowledged(const std::string& configuration) const {
    return work() / "unacknowledged" / configuration;
  }

 private:
  [[nodiscard]] std::filesystem::path work() const { return root_ / ".modqcd"; }

  std::filesystem::path root_;
};

/// The files 1<extension>, 2<extension>, ... of a folder that need not exist, by rising number.
std::vector<std::filesystem::path> numbered_files(const std::filesystem::path& folder,
                                                  const std::string& extension);

/// The name that follows them all. Makes the folder.
std::filesystem::path next_numbered_file(const std::filesystem::path& folder,
                                         const std::string& extension);

}  // namespace modqcd::io

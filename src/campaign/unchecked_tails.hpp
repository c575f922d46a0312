#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/dataset.hpp"

namespace modqcd {

/// Whether any of these solves was not judged slice by slice, as none of version 1 was.
bool has_unchecked_solves(const Datasets& results);

/// Notices stored correlators that rest on such solves, and fall so far that their tails may be
/// wrong.
class UncheckedTails {
 public:
  /// `holder` is the result file, or the folder of its pieces.
  void add(const Datasets& results, const std::filesystem::path& holder);

  /// One for all that were added.
  [[nodiscard]] std::optional<std::string> warning() const;

 private:
  std::string first_;  ///< names a dataset and its holder
  std::filesystem::path latest_holder_;
  int holders_ = 0;
};

}  // namespace modqcd

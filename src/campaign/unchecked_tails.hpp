#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/dataset.hpp"

namespace modqcd {

/// Whether any of these solves lacked the check on each time slice, as all of version 1 did.
bool has_unchecked_solves(const Datasets& results);

/// Notices stored correlators from such solves that fall so steeply that their smallest values may
/// be wrong.
class UncheckedTails {
 public:
  /// `holder` is the result file, or the folder of its pieces.
  void add(const Datasets& results, const std::filesystem::path& holder);

  /// One warning that covers all results that were added, if any of them needs it.
  [[nodiscard]] std::optional<std::string> warning() const;

 private:
  std::string first_;  ///< names a dataset and its holder
  std::filesystem::path latest_holder_;
  int holders_ = 0;
};

}  // namespace modqcd

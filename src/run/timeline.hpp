#pragma once

#include <fstream>
#include <mutex>
#include <string>
#include <string_view>

#include "base/stopwatch.hpp"
#include "io/result_directory.hpp"
#include "run/layout.hpp"

namespace modqcd {

/// What each group did when, as one file of JSON lines for each run. A job goes on without it if it
/// cannot be written. Any thread may add to it.
class Timeline {
 public:
  Timeline(const io::ResultDirectory& directory, const Layout& layout);

  /// Something that has just ended.
  void add(int group, std::string_view activity, double seconds, const std::string& what);

 private:
  std::mutex mutex_;
  Stopwatch since_start_;
  std::ofstream file_;
};

}  // namespace modqcd

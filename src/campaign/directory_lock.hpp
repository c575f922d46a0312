#pragma once

#include "io/result_directory.hpp"

namespace modqcd {

/// Keeps other jobs out of a directory until this process lets go or ends, however it ends.
class DirectoryLock {
 public:
  /// Makes the directory and clears what a killed job left half written. Throws an InputError if
  /// the directory cannot be written, or if another job has it.
  explicit DirectoryLock(const io::ResultDirectory& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

  static bool is_held(const io::ResultDirectory& directory);

 private:
  void acquire(const io::ResultDirectory& directory) const;

  int descriptor_ = -1;
};

}  // namespace modqcd

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

#include "comm/communicator.hpp"

namespace modqcd::comm {

/// One file in which each rank of a group reads or writes its own byte ranges, usually the slabs of
/// slabs.hpp. Errors name the file and the cause; those of reading are InputErrors.
///
/// It uses pread and pwrite. Slabs are large and contiguous already, which is what MPI-IO would
/// add, and closing an MPI file is collective, which would hang a rank that has failed alone.
class SharedFile {
 public:
  /// Both are collective, and fail on all ranks or on none. `create` empties an existing file.
  static SharedFile open(const Communicator& ranks, const std::filesystem::path& path);
  static SharedFile create(const Communicator& ranks, const std::filesystem::path& path);

  SharedFile(SharedFile&& other) noexcept;
  SharedFile& operator=(SharedFile&&) = delete;
  ~SharedFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// These three are not collective. A file that ends before `bytes` is full is an error.
  [[nodiscard]] std::uint64_t size() const;
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;

  /// Returns once all that any rank wrote is on the disk. Collective; fails on all ranks or none.
  void sync() const;

 private:
  SharedFile(Communicator ranks, std::filesystem::path path);

  Communicator ranks_;
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace modqcd::comm

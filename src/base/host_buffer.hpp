#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>

namespace modqcd {

/// Asks for huge pages under a large array, before its first use. They spare the TLB and make
/// the first touch several times faster.
void prefer_huge_pages(void* data, std::size_t bytes);

/// Uninitialised host memory, aligned for any vector instruction.
class HostBuffer {
 public:
  HostBuffer() = default;
  /// Throws an Error that names the size if the memory is not there.
  explicit HostBuffer(std::size_t bytes);

  [[nodiscard]] std::size_t size() const { return data_ ? size_ : 0; }
  [[nodiscard]] std::span<std::byte> bytes() { return {data_.get(), size()}; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return {data_.get(), size()}; }

 private:
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };
  std::unique_ptr<std::byte, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace modqcd

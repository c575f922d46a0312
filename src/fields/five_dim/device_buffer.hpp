#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace modqcd {

/// Uninitialised memory that kernels can use. Copies share it.
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  /// Throws an Error that names the label and the size if the memory is not there.
  DeviceBuffer(const char* label, std::size_t bytes);

  template <class T>
  static DeviceBuffer copy_of(const char* label, std::span<const T> values) {
    DeviceBuffer buffer(label, values.size_bytes());
    buffer.copy_from_host(values.data());
    return buffer;
  }

  template <class T>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_.get());
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// A stretch of the same memory.
  [[nodiscard]] DeviceBuffer part(std::size_t offset, std::size_t bytes) const;
  /// Whether a copy or a part of it is alive elsewhere.
  [[nodiscard]] bool is_shared() const { return data_.use_count() > 1; }

  void set_zero() const;
  void copy_from_host(const void* source) const;
  void copy_to_host(void* target) const;

 private:
  std::shared_ptr<void> data_;
  std::size_t bytes_ = 0;
};

}  // namespace modqcd

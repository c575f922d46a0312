#pragma once

#include <cstddef>
#include <span>

#include "base/geometry.hpp"
#include "base/host_buffer.hpp"

namespace modqcd {

/// One rank's part of a field as it looks outside its group: a fixed-size record for each site of
/// a box, in canonical order, in host memory.
class SiteRecords {
 public:
  SiteRecords() = default;
  /// Leaves the records uninitialised.
  SiteRecords(const Box& box, std::size_t record_bytes)
      : box_(box),
        record_bytes_(record_bytes),
        buffer_(static_cast<std::size_t>(box.sites()) * record_bytes) {}

  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] std::size_t record_bytes() const { return record_bytes_; }
  [[nodiscard]] std::span<std::byte> bytes() { return buffer_.bytes(); }
  [[nodiscard]] std::span<const std::byte> bytes() const { return buffer_.bytes(); }

  /// All records as one array of numbers.
  template <class T>
  [[nodiscard]] std::span<T> as() {
    return {reinterpret_cast<T*>(bytes().data()), buffer_.size() / sizeof(T)};
  }
  template <class T>
  [[nodiscard]] std::span<const T> as() const {
    return {reinterpret_cast<const T*>(bytes().data()), buffer_.size() / sizeof(T)};
  }

 private:
  Box box_;
  std::size_t record_bytes_ = 0;
  HostBuffer buffer_;
};

}  // namespace modqcd

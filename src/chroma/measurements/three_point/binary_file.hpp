#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/fields/byte_order.hpp"

namespace modqcd::chroma {

/// The content of one of Chroma's binary results, whose numbers are big-endian.
class BinaryFile {
 public:
  void add_text(std::string_view text) { bytes_ += text; }

  /// Adds 16-bit integers, which may be signed or unsigned.
  void add_shorts(std::initializer_list<int> numbers) {
    for (const int number : numbers) {
      bytes_ += static_cast<char>(number >> 8);
      bytes_ += static_cast<char>(number);
    }
  }

  /// Adds a 32-bit integer.
  template <class Integer>
  void add_integer(Integer number) {
    io::append(bytes_, static_cast<std::uint32_t>(number), std::endian::big);
  }

  /// Adds the count of the numbers, and then the numbers.
  void add_list(std::span<const int> numbers) {
    add_integer(numbers.size());
    for (const int number : numbers) add_integer(number);
  }

  /// Adds the numbers in single precision.
  void add_complex(std::span<const std::complex<double>> numbers) {
    for (const std::complex<double>& number : numbers) {
      io::append(bytes_, static_cast<float>(number.real()), std::endian::big);
      io::append(bytes_, static_cast<float>(number.imag()), std::endian::big);
    }
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace modqcd::chroma

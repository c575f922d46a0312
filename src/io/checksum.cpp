#include "io/checksum.hpp"

#include <fmt/format.h>

#include "io/byte_order.hpp"

namespace modqcd::io {

void Checksum::add(std::span<const std::byte> stored, std::endian byte_order) {
  std::uint32_t sum = sum_;
  for (std::size_t i = 0; i < stored.size(); i += sizeof sum) {
    sum += load<std::uint32_t>(&stored[i], byte_order);
  }
  sum_ = sum;
}

Checksum Checksum::combined(const comm::Communicator& communicator) const {
  return Checksum(static_cast<std::uint32_t>(communicator.wrapping_sum(sum_)));
}

std::string Checksum::to_string() const {
  return fmt::format("{:08x}", sum_);
}

}  // namespace modqcd::io

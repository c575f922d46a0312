#include "fields/five_dim/device_buffer.hpp"

#include <cstdint>

#include "fields/parallel.hpp"

namespace modqcd {
namespace {

template <class Space>
using Bytes = Kokkos::View<char*, Space, Kokkos::MemoryUnmanaged>;

}  // namespace

DeviceBuffer::DeviceBuffer(const char* label, std::size_t bytes) : bytes_(bytes) {
  if (bytes == 0) return;
  const auto memory = allocate<DeviceArray<char>>(label, bytes);
  data_.reset(memory.data(), [memory](void* /*data*/) {});  // the view lives as long as this does
}

DeviceBuffer DeviceBuffer::part(std::size_t offset, std::size_t bytes) const {
  DeviceBuffer result;
  result.data_ = {data_, data<std::byte>() + offset};
  result.bytes_ = bytes;
  return result;
}

void DeviceBuffer::set_zero() const {
  fill_with_zeros(data<std::uint32_t>(), bytes_ / sizeof(std::uint32_t));
}

void DeviceBuffer::copy_from_host(const void* source) const {
  const Bytes<Kokkos::HostSpace>::const_type host(static_cast<const char*>(source), bytes_);
  Kokkos::deep_copy(Bytes<MemorySpace>(data<char>(), bytes_), host);
}

void DeviceBuffer::copy_to_host(void* target) const {
  Kokkos::deep_copy(Bytes<Kokkos::HostSpace>(static_cast<char*>(target), bytes_),
                    Bytes<MemorySpace>(data<char>(), bytes_));
}

}  // namespace modqcd

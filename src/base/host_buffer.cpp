#include "base/host_buffer.hpp"

#include <sys/mman.h>

#include <string>

#include "base/errors.hpp"

namespace modqcd {

void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) {
    madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);  // only a hint: failure is fine
  }
#endif
}

HostBuffer::HostBuffer(std::size_t bytes) : size_(bytes) {
  if (bytes == 0) return;
  constexpr std::size_t alignment = 64;
  void* data = nullptr;
  if (posix_memalign(&data, alignment, bytes) != 0) {
    throw Error("out of memory: cannot allocate " + std::to_string(bytes >> 20) + " MiB");
  }
  data_.reset(static_cast<std::byte*>(data));
  prefer_huge_pages(data, bytes);
}

}  // namespace modqcd

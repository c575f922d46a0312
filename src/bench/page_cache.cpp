#include "bench/page_cache.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/errors.hpp"

namespace modqcd::bench {
namespace {

/// For each page of the file, whether it is still cached.
std::vector<unsigned char> drop_file(const std::filesystem::path& path) {
  const std::size_t bytes = file_size(path);
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> pages((bytes + page_bytes - 1) / page_bytes);
  if (pages.empty()) return pages;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  void* map = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file, 0);
  close(file);
  if (map == MAP_FAILED) throw Error("cannot map " + path.string());
  const bool is_known = mincore(map, bytes, pages.data()) == 0;
  munmap(map, bytes);
  if (!is_known) throw Error("cannot tell whether " + path.string() + " is cached");
  return pages;
}

}  // namespace

double drop_from_page_cache(const std::vector<std::filesystem::path>& folders) {
  double all = 0;
  double cached = 0;
  for (const std::filesystem::path& folder : folders) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      const std::vector<unsigned char> pages = drop_file(entry.path());
      all += static_cast<double>(pages.size());
      cached += static_cast<double>(
          std::ranges::count_if(pages, [](unsigned char page) { return (page & 1) != 0; }));
    }
  }
  return all > 0 ? cached / all : 0;
}

}  // namespace modqcd::bench

// A CPU build has no other use for the ring, so a vector stands in for the device's memory here.
#include "fields/slab_ring.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "fields/back_end/runtime.hpp"

namespace modqcd {
namespace {

TEST(SlabRing, CarriesOnePartOfEachRecordThereAndBack) {
  const Runtime runtime(RuntimeSettings{});
  // Each record has two parts, and the second ones fill more slabs than there are slots.
  constexpr std::size_t words = 1 << 19, bytes = words * sizeof(std::uint64_t);
  constexpr SiteIndex sites = 23;
  std::vector<std::uint64_t> records(2 * words * sites);
  std::iota(records.begin(), records.end(), 0);
  auto* const first = reinterpret_cast<std::byte*>(records.data());
  std::vector<std::byte> device(bytes * sites);

  upload_in_slabs({first + bytes, sites, bytes, 2 * bytes},
                  [&](SiteIndex site, SiteIndex count, const std::byte* slab) {
                    std::copy_n(slab, count * bytes, &device[site * bytes]);
                  });
  download_in_slabs({first, sites, bytes, 2 * bytes},
                    [&](SiteIndex site, SiteIndex count, std::byte* slab) {
                      std::copy_n(&device[site * bytes], count * bytes, slab);
                    });
  // Both parts now have the numbers of the second.
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < records.size(); ++i) wrong += records[i] != (i | words) ? 1 : 0;
  EXPECT_EQ(wrong, 0U);
}

}  // namespace
}  // namespace modqcd

#include "fields/noise/counted_random.hpp"

#include <gtest/gtest.h>

#include <set>

namespace modqcd::test {
namespace {

TEST(CountedRandom, NoiseIsUncorrelated) {
  const CountedRandom noise(1, "a");
  constexpr int samples = 10000;
  std::array<std::complex<double>, 6> sums{};
  for (int site = 0; site < samples; ++site) {
    const std::complex<double> z = noise.z2(0, site);
    ASSERT_NEAR(std::norm(z), 1, 1e-15);
    sums[0] += z;
    sums[1] += z * z;
    sums[2] += z * std::conj(noise.z2(0, site + 1));
    sums[3] += z * std::conj(noise.z2(1, site));
    sums[4] += z * std::conj(CountedRandom(2, "a").z2(0, site));
    sums[5] += z * std::conj(CountedRandom(1, "b").z2(0, site));
  }
  for (const std::complex<double>& sum : sums) EXPECT_LT(std::abs(sum), 3.5 * std::sqrt(samples));
}

TEST(CountedRandom, APermutationHasEachNumberOnce) {
  for (const SiteIndex size : {1, 2, 12, 256, 1000}) {
    std::set<SiteIndex> seen;
    for (SiteIndex i = 0; i < size; ++i) seen.insert(CountedRandom(3, "c").permuted(i, size));
    EXPECT_EQ(std::ssize(seen), size);
    EXPECT_EQ(*seen.begin(), 0);
    EXPECT_EQ(*seen.rbegin(), size - 1);
  }
}

TEST(CountedRandom, APermutationStartsAnywhereAlike) {
  std::array<int, 6> counts{};
  for (int seed = 0; seed < 3000; ++seed) ++counts.at(CountedRandom(seed, "d").permuted(0, 6));
  for (const int count : counts) EXPECT_NEAR(count, 500, 80);
}

}  // namespace
}  // namespace modqcd::test

#include "base/decomposition.hpp"

#include <gmock/gmock.h>

#include "base/errors.hpp"

namespace modqcd {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Decomposition, UnevenBoxesHoldEverySiteOnce) {
  const Decomposition split{{5, 4, 3, 7}, {2, 1, 4, 3}};
  for (SiteIndex site = 0; site < volume(split.lattice); ++site) {
    int owners = 0;
    for (int rank = 0; rank < split.ranks(); ++rank) {
      owners += split.box(rank).contains(canonical_coordinate(site, split.lattice)) ? 1 : 0;
    }
    ASSERT_EQ(owners, 1);
  }
}

TEST(Decomposition, PicksTheSmallestHalo) {
  EXPECT_EQ(even_decomposition({8, 8, 8, 8}, 2).grid, (Coordinate{1, 1, 1, 2}));
  EXPECT_EQ(even_decomposition({16, 4, 4, 4}, 2).grid, (Coordinate{2, 1, 1, 1}));
  EXPECT_EQ(even_decomposition({6, 4, 8, 8}, 3).grid, (Coordinate{3, 1, 1, 1}));
}

TEST(Decomposition, RefusalsSayWhatFits) {
  const auto refusal = [](const char* text) { return ThrowsMessage<InputError>(HasSubstr(text)); };
  const Coordinate lattice{6, 4, 2, 2};
  EXPECT_THAT([&] { even_decomposition(lattice, 2, {{2, 1, 1, 1}}); }, refusal("-geom 1 2 1 1"));
  EXPECT_THAT([&] { even_decomposition(lattice, 2, {{3, 1, 1, 1}}); }, refusal("needs 3 ranks"));
  EXPECT_THAT([&] { even_decomposition(lattice, 5); }, refusal("try 3 ranks"));
  EXPECT_THAT([] { even_decomposition({3, 4, 4, 4}, 1); }, refusal("even extents"));
}

}  // namespace
}  // namespace modqcd

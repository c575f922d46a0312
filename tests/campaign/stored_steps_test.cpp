#include "campaign/stored_steps.hpp"

#include <gmock/gmock.h>

namespace modqcd::test {
namespace {

using testing::ElementsAre;

TEST(StoredSteps, SolvesThatLackAColumnKeepTheirRows) {
  const auto rows = [](std::vector<double> values) { return Dataset{{values.size()}, values}; };
  const StoredSteps stored{
      .steps = {{"old", "a", {{{"solves/seconds", rows({1, 2})}}, {}}},
                {"pion", "b", {{{"pion/correlator", rows({7})}}, {}}},
                {"new", "c", {{{"solves/seconds", rows({3})}, {"solves/worst", rows({4})}}, {}}}},
      .lattice = Coordinate{2, 2, 2, 2}};
  const Datasets file = stored.join();
  EXPECT_THAT(values_of<double>(file, "solves/seconds"), ElementsAre(1, 2, 3));
  EXPECT_THAT(values_of<double>(file, "solves/worst"), ElementsAre(-1, -1, 4));

  const StoredSteps again = StoredSteps::split(file, "file");
  EXPECT_TRUE(again.steps.at(1).results.rows == stored.steps[1].results.rows);
  EXPECT_TRUE(again.steps.at(2).results.rows == stored.steps[2].results.rows);
}

}  // namespace
}  // namespace modqcd::test

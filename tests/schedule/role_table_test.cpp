#include "schedule/role_table.hpp"

#include <gmock/gmock.h>

#include "base/errors.hpp"

namespace modqcd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Colours = std::optional<std::vector<int>>;

std::vector<std::string> roles(const std::vector<int>& launched, const Colours& io = {},
                               const Colours& contract = {}, const Colours& solve = {}) {
  RoleTable table;
  table[Role::io] = io;
  table[Role::contract] = contract;
  table[Role::solve] = solve;
  std::vector<std::string> names;
  for (const Roles& group : assign_roles(table, launched)) names.push_back(to_string(group));
  return names;
}

Colours just(int colour) {
  return std::vector{colour};
}

TEST(Roles, ASingleGroupDoesEverything) {
  EXPECT_THAT(roles({7}), ElementsAre("io, contract, solve"));
}

TEST(Roles, ByDefaultTheLowestColourContracts) {
  EXPECT_THAT(roles({3, 10, 10, 42}), ElementsAre("io, contract", "solve", "solve", "solve"));
}

TEST(Roles, ThePartsOfOneColourAllDoEverything) {
  EXPECT_THAT(roles({0, 0}), ElementsAre("io, contract, solve", "io, contract, solve"));
}

TEST(Roles, RolesLeftOutFallToTheOtherColours) {
  EXPECT_THAT(roles({0, 1, 2}, just(2), just(1)), ElementsAre("solve", "contract", "io"));
  EXPECT_THAT(roles({0, 1}, {}, just(1)), ElementsAre("solve", "io, contract"));
  EXPECT_THAT(roles({0, 1}, {}, {}, just(0)), ElementsAre("solve", "io, contract"));
  EXPECT_THAT(roles({0, 1}, just(0), just(1), just(1)), ElementsAre("io", "contract, solve"));
}

TEST(Roles, ChainsTakeTheColoursThatWouldSolve) {
  const auto with_chains = [](const std::vector<int>& launched, const Colours& hmc = {},
                              const Colours& solve = {}, const Colours& io = {}) {
    RoleTable table;
    table[Role::hmc] = hmc;
    table[Role::solve] = solve;
    table[Role::io] = io;
    std::vector<std::string> names;
    for (const Roles& group : assign_roles(table, launched, true))
      names.push_back(to_string(group));
    return names;
  };
  EXPECT_THAT(with_chains({4}), ElementsAre("io, contract, solve, hmc"));
  EXPECT_THAT(with_chains({4}, just(4)), ElementsAre("io, contract, solve, hmc"));
  EXPECT_THAT(with_chains({0, 1, 2}), ElementsAre("io, contract, solve", "hmc", "hmc"));
  EXPECT_THAT(with_chains({0, 1, 2}, just(0)), ElementsAre("hmc", "io, contract", "solve"));
  EXPECT_THAT(with_chains({0, 1, 2}, {}, just(1)), ElementsAre("io, contract", "solve", "hmc"));
  EXPECT_THAT(with_chains({0, 1}, {}, just(1)), ElementsAre("io, contract", "solve, hmc"));
  EXPECT_THAT(with_chains({0, 1}, just(1), just(1)), ElementsAre("io, contract", "solve, hmc"));
  EXPECT_THAT(with_chains({0, 1}, {}, {}, just(1)), ElementsAre("hmc", "io, contract, solve"));
}

TEST(Roles, RefusesALaunchThatDoesNotMatchTheTable) {
  EXPECT_THAT(
      [] {
        roles({0, 1}, just(0), just(5));
      },
      ThrowsMessage<InputError>(HasSubstr("no rank has -modcolor 5")));
  EXPECT_THAT(
      [] {
        roles({0, 1, 2}, just(0), just(0), just(1));
      },
      ThrowsMessage<InputError>(HasSubstr("no role to -modcolor 2")));
}

}  // namespace
}  // namespace modqcd

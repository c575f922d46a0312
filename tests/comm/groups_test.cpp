#include "comm/groups.hpp"

#include <array>
#include <thread>

#include "comm/comm_test_support.hpp"
#include "comm/mailbox.hpp"

namespace modqcd::comm {
namespace {

Groups interleaved_groups() {
  return {world(), std::array{70, 3, 70, 2000000000, 3, 70}.at(world().rank())};
}

TEST(Groups, AreSortedByColourAndNeedNotBeAdjacent) {
  const Groups groups = interleaved_groups();
  ASSERT_EQ(groups.count(), 3);
  EXPECT_THAT(groups[0].world_ranks, ElementsAre(1, 4));
  EXPECT_THAT(groups[1].world_ranks, ElementsAre(0, 2, 5));
  EXPECT_EQ(groups[2].name, "group 2000000000");
  EXPECT_EQ(groups.own().world_ranks.at(groups.communicator().rank()), world().rank());
  EXPECT_EQ(groups.communicator().sum(1.0), groups.own().size());
  EXPECT_THAT(groups.gather_from_leaders(std::to_string(world().rank())),
              ElementsAre("1", "0", "3"));
}

TEST(Groups, NoColourGivesOneGroup) {
  const Groups groups(world(), std::nullopt);
  EXPECT_EQ(groups.count(), 1);
  EXPECT_EQ(groups.own().name, "group 0");
  EXPECT_EQ(groups.communicator().size(), world().size());
}

TEST(Groups, GroupSizeCutsOneColour) {
  const Groups groups = world().rank() < 2 ? Groups(world(), 0) : Groups(world(), 1, 2);
  EXPECT_THAT(groups.with_colour(1), ElementsAre(1, 2));
  EXPECT_EQ(groups[2].name, "group 1.1");
  EXPECT_THAT(groups[2].world_ranks, ElementsAre(4, 5));
}

TEST(Groups, EveryRankRefusesWishesThatDoNotFit) {
  const auto refusal = [](std::optional<int> colour, std::optional<int> size) {
    return error_of<InputError>([&] { const Groups groups(world(), colour, size); });
  };
  const bool last = world().rank() == 5;
  EXPECT_THAT(refusal(last ? std::nullopt : std::optional(1), {}), HasSubstr("rank 5 has no"));
  EXPECT_THAT(refusal(last ? -1 : 0, {}), HasSubstr("must not be negative"));
  EXPECT_THAT(refusal(0, 0), HasSubstr("at least 1"));
  EXPECT_THAT(refusal(0, 4), HasSubstr("4 does not divide the 6 ranks"));
  EXPECT_THAT(refusal(0, last ? 2 : 3), HasSubstr("differ"));
}

TEST(Mailbox, AThreadServesAllLeadersInOrder) {
  constexpr int questions = 50;
  const Groups groups = interleaved_groups();
  Mailbox asks(groups);
  Mailbox answers(groups);
  if (groups.communicator().is_leader()) {
    std::jthread server([&] {
      for (int i = 0; groups.own_index() == 0 && i < questions * groups.count(); ++i) {
        const ControlMessage question = asks.receive();
        answers.send(question.from, question.text + "!");
      }
    });
    const auto question = [&](int i) {
      return groups.own().name + std::string(i % 3 * 200000UL + i, '?');
    };
    for (int i = 0; i < questions; ++i) asks.send(0, question(i));
    for (int i = 0; i < questions; ++i) EXPECT_TRUE(answers.receive().text == question(i) + "!");
  }
  asks.close();
  answers.close();
}

TEST(Mailbox, ClosesOverUnreadMessages) {
  const Groups groups = interleaved_groups();
  Mailbox mailbox(groups);
  if (groups.communicator().is_leader()) mailbox.send(1, std::string(1 << 20, 'x'));
  mailbox.close();
  EXPECT_THAT(error_of([&] { mailbox.poll(); }), HasSubstr("until it is closed"));
}

}  // namespace
}  // namespace modqcd::comm

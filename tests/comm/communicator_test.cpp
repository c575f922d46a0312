#include <array>
#include <cmath>
#include <ctime>
#include <limits>
#include <thread>

#include "comm/comm_test_support.hpp"

namespace modqcd::comm {
namespace {

TEST(Communicator, Reduces) {
  const int rank = world().rank();
  const int size = world().size();
  std::array values{1.0, 1.0 * rank};
  world().sum(values);
  EXPECT_THAT(values, ElementsAre(size, size * (size - 1) / 2));
  EXPECT_EQ(world().max(rank - 10.0), size - 11.0);
  EXPECT_TRUE(world().any(rank == size - 1));
  EXPECT_FALSE(world().any(false));
  EXPECT_EQ(world().bitwise_xor(1U << rank), (1U << size) - 1);
  EXPECT_EQ(world().wrapping_sum(~std::uint64_t{0}), -std::uint64_t(size));
}

TEST(Communicator, MaximumKeepsANaNFromAnyRank) {
  for (int rank = 0; rank < world().size(); ++rank) {
    const double value = world().rank() == rank ? std::numeric_limits<double>::quiet_NaN() : 1.0;
    EXPECT_TRUE(std::isnan(world().max(value)));
  }
}

TEST(Communicator, SumHasTheSameBitsOnEveryRank) {
  std::mt19937 random(world().rank());
  for (const int length : {1, 7, 20000}) {
    std::vector<double> sums(length);
    for (double& value : sums) value = std::lognormal_distribution(0.0, 10.0)(random);
    world().sum(sums);
    std::vector<double> leaders = sums;
    world().broadcast(std::as_writable_bytes(std::span(leaders)));
    EXPECT_TRUE(sums == leaders);
  }
}

TEST(Communicator, MovesTextOfAnyLength) {
  const auto text_of = [](int rank) {
    return std::string(rank * 30000UL, static_cast<char>(rank - 1));
  };
  const int last = world().size() - 1;
  EXPECT_TRUE(world().broadcast_text(text_of(world().rank()), last) == text_of(last));
  const std::vector<std::string> texts = world().all_gather_text(text_of(world().rank()));
  for (int rank = 0; rank <= last; ++rank) EXPECT_TRUE(texts.at(rank) == text_of(rank));
}

TEST(Communicator, TransfersWithOneNeighbourPairUpByPlace) {
  const int rank = world().rank();
  const int next = (rank + 1) % world().size();
  const int previous = (rank + world().size() - 1) % world().size();
  const std::array outgoing{rank, rank + 100, rank + 200};
  std::array<int, 3> incoming{};
  const auto transfer = [&](int place, int to, int from) {
    return NeighbourTransfer{to, std::as_bytes(std::span(&outgoing[place], 1)), from,
                             std::as_writable_bytes(std::span(&incoming[place], 1))};
  };
  const std::array transfers{transfer(0, next, previous), transfer(1, previous, next),
                             transfer(2, next, previous)};
  world().start_exchange(transfers).wait();
  EXPECT_THAT(incoming, ElementsAre(previous, next + 100, previous + 200));
}

TEST(Communicator, AgreesOnTheErrorOfTheLowestRankThatFailed) {
  const int first = world().size() / 2;
  const auto step = [&] {
    if (world().rank() == first) throw InputError("first");
    if (world().rank() > first) throw Error("later");
  };
  EXPECT_EQ(error_of<InputError>([&] { world().agree(step); }), "first");
  EXPECT_EQ(error_of([] { world().agree([] {}); }), "no error");
}

TEST(Communicator, ALongWaitSleeps) {
  const std::clock_t start = std::clock();
  if (world().is_leader()) std::this_thread::sleep_for(std::chrono::seconds(1));
  world().barrier();
  // Five ranks that spun would each use 0.4 s, even on two cores.
  EXPECT_LT(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, 0.1);
}

}  // namespace
}  // namespace modqcd::comm

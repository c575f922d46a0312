#include <sys/resource.h>

#include <map>
#include <numeric>

#include "host_support.hpp"

namespace modqcd::api {
namespace {

long peak_resident_kib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

TEST(Soak, FourGroupsSendTwoThousandFieldsToTwoInFlatMemory) {
  constexpr int fields_each = 500;
  constexpr RecordType type = RecordType::fermion_5d(2);
  const int colour = std::array{0, 1, 2, 3, 4, 5, 0, 2, 4}.at(rank_in());
  Session session(MPI_COMM_WORLD, colour, {.packet_bytes = 20000});
  const Layout layout = session.split({4, 4, 4, 7});

  long settled_kib = 0;
  if (colour < 4) {
    for (int i = 0; i < fields_each; ++i) {
      const int label = colour * fields_each + i;
      session.send({4 + i % 2}, {std::to_string(label), type}, layout,
                   labelled_field(layout, type.elements, label), {.serial = i % 5 == 0});
      if (i == fields_each / 5) settled_kib = peak_resident_kib();
    }
  } else {
    std::vector<double> got(layout.local_sites() * type.elements);
    std::map<int, int> counts;
    for (int i = 0; const auto offer = session.wait_for_offer(); ++i) {
      session.receive(*offer, type, layout, got);
      const int from = offer->from.colour;
      const int label = from * fields_each + 2 * counts[from]++ + colour - 4;
      EXPECT_TRUE(got == labelled_field(layout, type.elements, label)) << offer->field.name;
      if (i == 2 * fields_each / 5) settled_kib = peak_resident_kib();
      if (i == fields_each) {
        EXPECT_EQ(counts.size(), 4) << "a sender starves";
      }
    }
    for (int from = 0; from < 4; ++from) EXPECT_EQ(counts[from], fields_each / 2);
  }
  session.finish();
  // Each rank has moved at least 33 MiB since then.
  EXPECT_LT(peak_resident_kib() - settled_kib, 4096);
}

TEST(Soak, AFieldThatIsLeftWaitingKeepsItsTags) {
  if (rank_in() != 0) return;
  Session session(MPI_COMM_SELF, 0);
  const Layout layout = session.split({1, 1, 1, 1});
  std::array<double, 2> number{};
  const auto send = [&](const std::string& name) {
    session.send({0}, {name, RecordType::complex()}, layout, number);
  };
  const auto receive = [&](const std::string& name) {
    session.receive_next({.name = name}, RecordType::complex(), layout, number);
  };
  send("first");
  for (int i = 1; i < 16384; ++i) {
    send("later");
    receive("later");
  }
  EXPECT_THAT(error_of([&] { send("next"); }), HasSubstr("\"first\", which was sent 16384"));
  receive("first");
  session.flush();
  send("next");
  receive("next");
}

TEST(Large, OneRankSendsMoreThanTwoGibibytes) {
  constexpr RecordType type = RecordType::propagator();
  constexpr Coordinate lattice{32, 32, 32, 32};
  Session session(MPI_COMM_WORLD, rank_in() == 0 ? 0 : 1);
  const Layout layout = session.split(lattice, {{1, 1, 1, rank_in() == 0 ? 1 : 2}});
  std::vector<std::int64_t> numbers(layout.local_sites() * type.elements);
  const std::int64_t first = std::int64_t{layout.origin[3]} * 32 * 32 * 32 * type.elements;

  for (const bool serial : {false, true}) {
    if (rank_in() == 0) {
      std::iota(numbers.begin(), numbers.end(), 0);
      EXPECT_GT(numbers.size() * sizeof(double), std::size_t{1} << 31);
      session.send({1}, {"large", type}, layout, numbers, {.serial = serial, .borrow = true});
      session.flush();
    } else {
      std::ranges::fill(numbers, -1);
      session.receive_next({}, type, layout, numbers);
      std::int64_t expected = first;
      EXPECT_TRUE(
          std::ranges::all_of(numbers, [&](std::int64_t number) { return number == expected++; }));
    }
  }
}

}  // namespace
}  // namespace modqcd::api

#include "comm/streams/streams.hpp"

#include <array>
#include <chrono>
#include <map>
#include <thread>

#include "base/stopwatch.hpp"
#include "comm/comm_test_support.hpp"

namespace modqcd::comm {
namespace {

constexpr RecordType small_type{FieldKind::user, Element::float64, 3};
constexpr Coordinate small_lattice{4, 3, 2, 5};

/// One rank's view of a set of groups with streams between them.
struct Job {
  explicit Job(const std::array<int, 6>& colours, const StreamOptions& options = {})
      : groups(world(), colours.at(world().rank())), streams(groups, options) {}

  [[nodiscard]] Distribution layout(const Coordinate& lattice = small_lattice) const {
    return any_decomposition(lattice, groups.own().size());
  }

  /// Returns a pointer that expires once the streams have let go of the records.
  std::weak_ptr<const void> send(const std::vector<GroupIndex>& to, int label,
                                 const Distribution& distribution,
                                 const RecordType& type = small_type,
                                 const SendOptions& options = {}) {
    const auto numbers = std::make_shared<const std::vector<double>>(
        numbered_field(distribution, rank, type.elements, label));
    streams.send(to, {std::to_string(label), type}, distribution,
                 {std::as_bytes(std::span(*numbers)), numbers}, options);
    return numbers;
  }

  /// Checks every number, and returns the label.
  int receive(const Offer& offer, const Distribution& distribution) {
    const int label = std::stoi(offer.field.name);
    const RecordType type = offer.field.type.with(Element::float64);
    std::vector<double> expected = numbered_field(distribution, rank, type.elements, label);
    if (offer.field.type.element == Element::float32) {
      for (double& number : expected) number = static_cast<float>(number);
    }
    std::vector<double> got(expected.size());
    streams.receive_into(offer, type, distribution, std::as_writable_bytes(std::span(got)));
    EXPECT_TRUE(got == expected) << "field " << label;
    return label;
  }

  int receive_next(const OfferFilter& filter = {}) {
    return receive(streams.wait_for_offer(filter).value(), layout());
  }

  Groups groups;
  Streams streams;
  GroupIndex own = groups.own_index();
  int rank = groups.communicator().rank();
};

TEST(Streams, AnyFieldCrossesBetweenAnyGrids) {
  std::mt19937 random(7);
  for (const std::array<int, 6>& colours :
       {std::array{0, 1, 1, 0, 1, 1}, {1, 1, 1, 0, 0, 0}, {0, 0, 1, 0, 0, 0}, {1, 1, 1, 0, 1, 1}}) {
    Job job(colours, {.packet_bytes = std::size_t{1} << random_between(random, 4, 12)});
    for (int label = 0; label < 12; ++label) {
      const Coordinate lattice = random_lattice(random);
      const std::array grids{random_grid(random, job.groups[0].size()),
                             random_grid(random, job.groups[1].size())};
      const Distribution own({lattice, grids.at(job.own)}, static_cast<SiteSubset>(label % 3));
      const SendOptions options{static_cast<TransferMode>(label % 2),
                                label % 4 < 2 ? Element::float64 : Element::float32};
      if (job.own == 0) job.send({1}, label, own, small_type, options);
      if (job.own == 1) {
        EXPECT_EQ(job.receive(job.streams.wait_for_offer().value(), own), label);
      }
    }
    EXPECT_TRUE(job.streams.finish().empty());
  }
}

TEST(Streams, TwoReceiversTakeFromAnyOfTwoSenders) {
  constexpr int fields = 40;
  Job job({0, 1, 2, 3, 0, 2}, {.packet_bytes = 256});
  std::mt19937 random(world().rank());
  const auto dawdle = [&] {
    std::this_thread::sleep_for(std::chrono::microseconds(random_between(random, 0, 2000)));
  };
  if (job.own < 2) {
    for (int i = 0; i < fields; ++i, dawdle()) job.send({2, 3}, 1000 * job.own + i, job.layout());
  } else {
    std::map<GroupIndex, int> counts;
    while (const auto offer = job.streams.wait_for_offer({.from = {0, 1}})) {
      dawdle();
      EXPECT_EQ(job.receive(*offer, job.layout()), 1000 * offer->from + counts[offer->from]++);
    }
    EXPECT_EQ(counts, (std::map<GroupIndex, int>{{0, fields}, {1, fields}}));
  }
  job.streams.finish();
}

TEST(Streams, GroupsSendToEachOtherAndToThemselves) {
  Job job({0, 0, 1, 1, 1, 1});
  for (int label = 0; label < 5; ++label) {
    job.send({0, 1}, 10 * label + job.own, job.layout());
    for (const GroupIndex from : {1, 0}) EXPECT_EQ(job.receive_next({{from}}), 10 * label + from);
  }
  EXPECT_FALSE(job.streams.wait_for_offer({{job.own}}));
  job.streams.finish();
}

TEST(Streams, DeliverTheDescriptionUntouched) {
  using namespace std::string_literals;
  Job job({0, 0, 1, 1, 1, 1});
  const FieldDescription field{"léger", RecordType::propagator(), "<a>\r\n\0</a>"s,
                               std::string(300000, '\xff')};
  const Distribution layout = job.layout();
  if (job.own == 0) {
    SiteRecords records(layout.boxes[job.rank], field.type.bytes());
    std::ranges::fill(records.as<double>(), 0.1);
    job.streams.send({1}, field, layout, share(std::move(records)));
  } else {
    const Offer offer = job.streams.wait_for_offer().value();
    EXPECT_TRUE(offer.field == field);
    const SiteRecords records =
        job.streams.receive(offer, RecordType::propagator(Element::float32), layout);
    EXPECT_EQ(records.box(), layout.boxes[job.rank]);
    EXPECT_EQ(std::ranges::count(records.as<float>(), 0.1F), 288 * records.box().sites());
  }
  job.streams.finish();
}

TEST(Streams, ASlowReceiverHoldsTheSenderBackUntilAnySlotIsFree) {
  Job job({0, 0, 0, 1, 1, 1}, {.fields_in_flight = 3});
  if (job.own == 0) {
    for (int label = 0; label < 3; ++label) {
      EXPECT_TRUE(job.streams.can_send());
      job.send({1}, label, job.layout());
    }
    EXPECT_FALSE(job.streams.can_send());
    world().barrier();
    job.send({1}, 3, job.layout());
  } else {
    const auto named = [](const std::string& name) {
      return OfferFilter{
          .accepts = [name](const Offer& offer) { return offer.field.name == name; }};
    };
    world().barrier();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    EXPECT_FALSE(job.streams.probe(named("3")));
    for (const int label : {1, 3, 2, 0})
      EXPECT_EQ(job.receive_next(named(std::to_string(label))), label);
  }
  job.streams.finish();
}

TEST(Streams, AFieldTravelsWhileItsSenderMakesNoCalls) {
  Job job({0, 0, 0, 1, 1, 1});
  const Distribution layout = job.layout({8, 8, 8, 24});
  if (job.own == 0) {
    const auto records = job.send({1}, 0, layout, RecordType::propagator());
    const Stopwatch waited;
    while (!records.expired() && waited.seconds() < 60) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    EXPECT_TRUE(records.expired());
  } else {
    job.receive(job.streams.wait_for_offer().value(), layout);
  }
  job.streams.finish();
}

TEST(Streams, FinishingDeclinesWhatWasNotReceived) {
  Job job({0, 0, 0, 1, 1, 1});
  for (int label = 0; job.own == 0 && label < 5; ++label) job.send({1}, label, job.layout());
  EXPECT_EQ(job.streams.finish().size(), job.own == 1 ? 5 : 0);
}

TEST(Streams, AWrongTypeOrLatticeNamesTheSenderAndLosesNothing) {
  Job job({4, 4, 4, 9, 9, 9});
  if (job.own == 0) {
    job.send({1}, 5, job.layout());
  } else {
    const Offer offer = job.streams.wait_for_offer().value();
    const auto refusal = [&](const RecordType& type, const Coordinate& lattice) {
      return error_of([&] { (void)job.streams.receive(offer, type, job.layout(lattice)); });
    };
    EXPECT_THAT(refusal(RecordType::gauge(), small_lattice),
                AllOf(HasSubstr("\"5\" from group 4"), HasSubstr("gauge field")));
    EXPECT_THAT(refusal(small_type, {4, 3, 5, 2}), HasSubstr("lives on a 4x3x2x5 lattice"));
    job.receive(offer, job.layout());
    EXPECT_THAT(refusal(small_type, small_lattice), HasSubstr("already"));
  }
  job.streams.finish();
}

TEST(Streams, EveryRankRefusesABadSend) {
  Job job({0, 0, 0, 1, 1, 1});
  const auto refusal = [&](GroupIndex to, const RecordType& type, const SendOptions& options = {}) {
    return error_of([&] { job.send({to}, 0, job.layout(), type, options); });
  };
  EXPECT_THAT(refusal(2, small_type), HasSubstr("no group"));
  EXPECT_THAT(refusal(0, small_type.with(Element::float32)), HasSubstr("rank 0 gives"));
  EXPECT_THAT(refusal(0, {FieldKind::gauge, Element::float64, 3}), HasSubstr("72 numbers"));
  EXPECT_THAT(refusal(0, small_type, {.wire_element = Element::byte}), HasSubstr("3 bytes"));
  job.streams.end_stream(1);
  EXPECT_THAT(refusal(1, small_type), HasSubstr("the stream to group 1 has ended"));
  EXPECT_TRUE(job.streams.finish().empty());
}

TEST(Streams, ADeadlineSaysWhomItAwaited) {
  Job job({0, 0, 1, 1, 2, 2}, {.fields_in_flight = 1, .deadline_seconds = 0.2});
  if (job.own == 0) {
    job.send({2}, 1, job.layout());
    EXPECT_THAT(error_of([&] { job.send({2}, 2, job.layout()); }),
                HasSubstr("group 2 to receive \"1\""));
  }
  if (job.own == 1) {
    EXPECT_THAT(error_of([&] { job.receive_next(); }),
                HasSubstr("a field from group 0 or group 2"));
  }
  world().barrier();
  job.streams.finish();
}

TEST(Streams, WaitsThatCanNeverEndSayWhoWaitsForWhat) {
  Job job({0, 0, 1, 1, 2, 2}, {.fields_in_flight = 1});
  const std::string outcome = error_of([&] {
    for (int label = 0; job.own == 0 && label < 2; ++label) job.send({1}, label, job.layout());
    if (job.own > 0) (void)job.streams.wait_for_offer({{(job.own + 1) % 3}});
  });
  job.streams.finish();
  // The first group to notice goes on, and may free the others.
  EXPECT_THAT(world().all_gather_text(outcome),
              testing::Contains(AllOf(HasSubstr("group 0 waits for group 1 to receive \"0\""),
                                      HasSubstr("group 1 waits for a field from group 2"),
                                      HasSubstr("group 2 waits for a field from group 0"))));
}

TEST(Streams, ALeaderWithoutSitesStillWatchesTheWait) {
  Job job({0, 0, 0, 1, 1, 1}, {.fields_in_flight = 1});
  const Distribution layout = Decomposition{small_lattice, {1, 1, 3, 1}};
  ASSERT_EQ(layout.boxes.front().sites(), 0);
  job.send({1 - job.own}, 0, layout);
  job.receive_next();
  job.send({job.own}, 1, layout);
  EXPECT_THAT(error_of([&] { job.send({job.own}, 2, layout); }), HasSubstr("to receive \"1\""));
  EXPECT_EQ(job.streams.finish().size(), 1);
}

TEST(Streams, LongWaitsForABusyGroupAreNoStandstill) {
  Job job({0, 0, 1, 1, 2, 2});
  // A field goes round twice, so that the second round meets the notes of the first.
  for (int round = 0; round < 2; ++round) {
    if (job.own == 0) std::this_thread::sleep_for(std::chrono::milliseconds(700));
    if (job.own > 0) job.receive_next({{job.own - 1}});
    if (job.own == 2) std::this_thread::sleep_for(std::chrono::milliseconds(400));
    job.send({(job.own + 1) % 3}, round, job.layout());
    if (job.own == 0) {
      EXPECT_EQ(job.receive_next({{2}}), round);
    }
  }
  job.streams.finish();
}

TEST(Streams, ReceiversFromAnyEndWhenOnlyTheyAreLeft) {
  Job job({0, 0, 1, 1, 2, 2});
  if (job.own == 0) {
    job.send({1, 2}, 7, job.layout());
  } else {
    EXPECT_EQ(job.receive_next(), 7);
    EXPECT_FALSE(job.streams.wait_for_offer());
  }
  job.streams.finish();
}

TEST(Streams, AnInterruptionEndsAWaitOnAllRanks) {
  Job job({0, 0, 0, 1, 1, 1});
  if (job.own == 0) {
    job.streams.set_interruption([] { throw StoppedEarly("enough"); });
    job.send({1}, 0, job.layout());
    EXPECT_EQ(error_of<StoppedEarly>([&] { job.streams.flush(); }), "enough");
  }
  world().barrier();
  job.streams.finish();
}

}  // namespace
}  // namespace modqcd::comm

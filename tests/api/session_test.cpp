#include <fcntl.h>
#include <modqcd/modqcd.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <numeric>
#include <random>
#include <thread>

#include "host_support.hpp"

namespace modqcd::api {
namespace {

constexpr Coordinate lattice{4, 3, 2, 5};
constexpr RecordType complex = RecordType::complex();

int between(std::mt19937& random, int lowest, int highest) {
  return std::uniform_int_distribution(lowest, highest)(random);
}

/// Any grid and any order of sites. All ranks of a group must give the same seed.
Layout random_layout(const Session& session, const Coordinate& extents, Sites sites,
                     unsigned seed) {
  std::mt19937 random(seed);
  int ranks = 0;
  MPI_Comm_size(session.communicator(), &ranks);
  Coordinate grid{1, 1, 1, 1};
  grid.at(between(random, 0, 3)) = ranks;
  Layout layout = session.split(extents, grid);
  layout.sites = sites;
  const int order = between(random, 0, 3);
  if (order == 1 || order == 2) std::ranges::shuffle(layout.axes, random);
  layout.even_first = order == 2;
  if (order == 3) {
    layout.positions.resize(layout.local_sites());
    std::iota(layout.positions.begin(), layout.positions.end(), 0);
    std::ranges::shuffle(layout.positions, random);
  }
  return layout;
}

void check_arrival(Session& session, const RecordType& type, const Layout& layout, int label,
                   bool is_single, int way) {
  const Offer offer = session.wait_for_offer().value();
  EXPECT_EQ(offer.field.name, std::to_string(label));
  EXPECT_EQ(offer.field.type.kind, type.kind);
  EXPECT_EQ(offer.sites, layout.sites);
  std::vector<double> got(layout.local_sites() * type.elements);
  if (way == 0) {
    session.receive(offer, type, layout, got);
  } else {
    PendingReceive pending = session.start_receive(offer, type, layout, got);
    if (way == 1) pending.wait();
    while (!pending.test()) std::this_thread::yield();
  }
  const std::vector<float> rounded = labelled_field<float>(layout, type.elements, label);
  EXPECT_TRUE(got == (is_single ? std::vector<double>(rounded.begin(), rounded.end())
                                : labelled_field(layout, type.elements, label)));
}

TEST(Session, AnyFieldArrivesBitForBit) {
  constexpr std::array types{RecordType::gauge(),
                             RecordType::propagator(),
                             RecordType::fermion(),
                             RecordType::fermion_5d(6),
                             complex,
                             RecordType::eigenvectors(3, RecordType::fermion_5d(2)),
                             RecordType::user(5, Element::float64)};
  for (const unsigned seed : {1, 2, 3}) {
    std::mt19937 random(seed);
    std::mt19937 delays(seed + 10 * rank_in());
    const bool sends = rank_in() < static_cast<int>(seed);
    Session session(MPI_COMM_WORLD, sends ? 5 : 2,
                    {.fields_in_flight = between(random, 1, 3),
                     .packet_bytes = std::size_t{64} << between(random, 0, 10)});
    for (int label = 0; label < 21; ++label) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", field " << label);
      const Coordinate extents{2 * between(random, 1, 3), between(random, 1, 5),
                               between(random, 1, 4), between(random, 1, 5)};
      const auto sites = static_cast<Sites>(between(random, 0, 2));
      const Layout layout = random_layout(session, extents, sites, random() + (sends ? 1 : 0));
      const RecordType& type = types.at(label % types.size());
      const bool is_single = between(random, 0, 1) == 1;
      const SendOptions options{between(random, 0, 1) == 1,
                                is_single ? Element::float32 : Element::float64};
      std::this_thread::sleep_for(std::chrono::microseconds(between(delays, 0, 3000)));
      if (sends) {
        session.send({2}, {std::to_string(label), type}, layout,
                     labelled_field(layout, type.elements, label), options);
      } else {
        check_arrival(session, type, layout, label, is_single, label % 3);
      }
    }
  }
}

TEST(Session, StartsFromAnyCommunicatorAndLendsTheGroups) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() % 2, 0, &half);
  Session session(half, 7, {.group_size = 1});
  MPI_Comm_free(&half);
  EXPECT_EQ(session.groups().size(), 2);
  EXPECT_EQ(session.own_group().part, rank_in() / 2);

  const Layout layout = session.split(lattice);
  const int other = 1 - session.own_group().part;
  session.send({{7, other}}, {"rank", complex}, layout, labelled_field(layout, 2, rank_in()));
  std::vector<double> got(2 * layout.local_sites());
  EXPECT_EQ(session.receive_next({}, complex, layout, got).from.part, other);
  EXPECT_EQ(got, labelled_field(layout, 2, rank_in() ^ 2));
  session.finish();

  EXPECT_EQ(rank_in(session.communicator()), 0);
  EXPECT_THAT(error_of([&] { session.flush(); }), HasSubstr("has finished"));
}

TEST(Session, SeveralReceivesRunAtOnceAndInAnyOrder) {
  Session session(MPI_COMM_WORLD, rank_in() / 2, {.packet_bytes = 64});
  const int other = 1 - session.own_group().colour;
  const Layout layout = session.split(lattice);
  const std::array sent{labelled_field(layout, 2, 0), labelled_field(layout, 2, 1)};
  session.send({other}, {"a", complex}, layout, sent[0], {.borrow = true});
  session.send({other}, {"b", complex}, layout, sent[1], {.borrow = true});

  std::array got{std::vector<double>(sent[0].size()), std::vector<double>(sent[0].size())};
  PendingReceive b =
      session.start_receive(*session.wait_for_offer({.name = "b"}), complex, layout, got[1]);
  PendingReceive a = session.start_receive(*session.probe({.name = "a"}), complex, layout, got[0]);
  a.wait();
  b.wait();
  EXPECT_EQ(got, sent);
  EXPECT_FALSE(session.probe());
  session.flush();
  EXPECT_TRUE(session.can_send());
}

TEST(Session, AReceiveFailsAtOnceWhenItsSendersHaveFinished) {
  Session session(MPI_COMM_WORLD, rank_in() / 2);
  if (session.own_group().colour == 0) return;
  const Layout layout = session.split(lattice);
  std::vector<double> got(2 * layout.local_sites());
  EXPECT_EQ(error_of([&] {
              session.receive_next({{0}, "phi"}, complex, layout, got);
            }),
            "group 1 expects \"phi\" from group 0, which will send nothing more");
}

TEST(Session, AcknowledgingNeedsAPromiseAndDeclinesWhatIsPending) {
  const int colour = std::min(rank_in(), 2);
  Session session(MPI_COMM_WORLD, colour);
  const Layout layout = session.split(lattice);
  if (colour == 0) {
    session.send({1, 2}, {"a", complex}, layout, labelled_field(layout, 2, 0));
    session.flush();
  } else if (colour == 1) {
    const Offer offer = session.wait_for_offer().value();
    EXPECT_THAT(error_of([&] { session.acknowledge(offer); }),
                HasSubstr("call promise_acknowledgements"));
    session.decline(offer);
    EXPECT_THAT(error_of([&] { session.promise_acknowledgements(); }),
                HasSubstr("before it receives or declines"));
  } else {
    session.promise_acknowledgements();
    const Offer offer = session.wait_for_offer().value();
    session.acknowledge(offer);
    session.acknowledge(offer);
    EXPECT_FALSE(session.probe().has_value());
    session.finish();
    EXPECT_THAT(error_of([&] { session.acknowledge(offer); }), HasSubstr("has finished"));
  }
}

TEST(Session, RefusesBadArgumentsOnAllRanks) {
  Session session(MPI_COMM_WORLD, 0);
  const Layout good = session.split(lattice);
  const std::vector<double> records = labelled_field(good, 2, 0);
  const auto refusal = [&](const std::function<void(Layout&)>& spoil) {
    Layout layout = good;
    if (rank_in() == 3) spoil(layout);
    return error_of([&] { session.send({0}, {"x", complex}, layout, records); });
  };
  EXPECT_THAT(refusal([](Layout& layout) { layout.origin = {}; }), HasSubstr("overlap"));
  EXPECT_THAT(refusal([](Layout& layout) { layout.extents[1] = -3; }), HasSubstr("not inside"));
  EXPECT_THAT(refusal([](Layout& layout) { layout.lattice[0] = 8; }),
              HasSubstr("different lattices"));
  EXPECT_THAT(refusal([](Layout& layout) { layout.axes[0] = 1; }), HasSubstr("axes"));
  EXPECT_THAT(refusal([](Layout& layout) { layout.positions.resize(layout.local_sites()); }),
              HasSubstr("once"));
  EXPECT_THAT(error_of([&] {
                session.send({4}, {"x", complex}, good, records);
              }),
              HasSubstr("no group has colour 4"));
  EXPECT_THAT(error_of([&] {
                session.send({0}, {"x", RecordType::gauge()}, good, records);
              }),
              HasSubstr("buffer has"));
  EXPECT_THAT(error_of([&] { session.decline({}); }), HasSubstr("not one of this session's"));
  EXPECT_THAT(error_of([&] {
                (void)session.split(lattice, {{1, 1, 1, 3}});
              }),
              HasSubstr("of 4 ranks"));
  EXPECT_THAT(error_of([] { const Session none(MPI_COMM_NULL, 0); }), HasSubstr("MPI_COMM_NULL"));
}

TEST(Session, OneRanksBadOptionsLeaveNobodyWaiting) {
  const SessionOptions options{.fields_in_flight = rank_in() == 2 ? 0 : 1};
  EXPECT_THAT(error_of([&] { const Session session(MPI_COMM_WORLD, rank_in(), options); }),
              HasSubstr(rank_in() == 2 ? "fields in flight" : "rank 2 cannot join"));
}

TEST(Session, LongWaitsToJoinAndToFinishAreReported) {
  int leaders_process = getpid();
  MPI_Bcast(&leaders_process, 1, MPI_INT, 0, MPI_COMM_WORLD);
  const std::string notes = testing::TempDir() + "modqcd-notes-" + std::to_string(leaders_process);
  const int real_stderr = dup(STDERR_FILENO);
  if (rank_in() == 0) {
    const int file = creat(notes.c_str(), S_IRUSR | S_IWUSR);
    dup2(file, STDERR_FILENO);
    close(file);
  }
  const auto dawdle_until = [&](const std::string& note) {
    if (rank_in() != 3) return;
    std::string text;
    for (int i = 0; i < 3000 && text.find(note) == std::string::npos; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      std::getline(std::ifstream(notes), text, '\0');
    }
    EXPECT_THAT(text, HasSubstr(note));
  };

  dawdle_until("some ranks have not joined");
  Session session(MPI_COMM_WORLD, rank_in() / 3, {.report_after_seconds = 0.1});
  dawdle_until("s for group 1 to finish");
  session.finish();
  dup2(real_stderr, STDERR_FILENO);
  close(real_stderr);
  if (rank_in() == 0) unlink(notes.c_str());
}

TEST(Session, WorksFromC) {
  modqcd_session* session = nullptr;
  ASSERT_EQ(modqcd_join(MPI_COMM_WORLD, rank_in() == 0 ? 0 : 1, nullptr, &session), MODQCD_OK);
  EXPECT_EQ(modqcd_groups(session, nullptr, 0), 2);
  modqcd_layout layout;
  ASSERT_EQ(modqcd_split(session, lattice.data(), nullptr, &layout), MODQCD_OK);
  layout.even_first = 1;
  Layout same{lattice, std::to_array(layout.origin), std::to_array(layout.extents)};
  same.even_first = true;
  const std::vector<float> field = labelled_field<float>(same, 24, 0);
  const std::size_t bytes = modqcd_local_sites(&layout) * 24 * sizeof(float);
  const modqcd_type type{MODQCD_FERMION, MODQCD_FLOAT32, 0};

  if (modqcd_own_group(session).colour == 0) {
    const modqcd_group to{1, 0};
    const modqcd_field info{"psi", type, "a\0b", 3, {}};
    EXPECT_EQ(modqcd_send(session, &to, 1, &info, &layout, nullptr, bytes, nullptr),
              MODQCD_BAD_INPUT);
    EXPECT_THAT(modqcd_last_error(), HasSubstr("null pointer"));
    EXPECT_EQ(modqcd_send(session, &to, 1, &info, &layout, field.data(), bytes, nullptr),
              MODQCD_OK);
    EXPECT_EQ(modqcd_end_streams(session, nullptr, 0), MODQCD_OK);
  } else {
    modqcd_offer* offer = nullptr;
    ASSERT_EQ(modqcd_wait_for_offer(session, nullptr, &offer), MODQCD_OK);
    EXPECT_STREQ(offer->field.name, "psi");
    EXPECT_EQ(std::string(offer->field.metadata, offer->field.metadata_bytes),
              std::string("a\0b", 3));
    std::vector<float> got(field.size());
    modqcd_pending* pending = nullptr;
    EXPECT_EQ(modqcd_start_receive(session, offer, type, &layout, got.data(), bytes, &pending),
              MODQCD_OK);
    EXPECT_EQ(modqcd_wait(pending), MODQCD_OK);
    EXPECT_TRUE(got == field);
    EXPECT_EQ(modqcd_receive(session, offer, type, &layout, got.data(), bytes), MODQCD_FAILED);
    modqcd_offer_free(offer);
    EXPECT_EQ(modqcd_wait_for_offer(session, nullptr, &offer), MODQCD_OK);
    EXPECT_EQ(offer, nullptr);
  }
  EXPECT_EQ(modqcd_finish(session), MODQCD_OK);
}

}  // namespace
}  // namespace modqcd::api

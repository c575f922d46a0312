#include "comm/streams/packets.hpp"

#include <algorithm>

#include "comm/comm_test_support.hpp"

namespace modqcd::comm {
namespace {

constexpr RecordType type{FieldKind::user, Element::float64, 3};
constexpr PacketHeader header{{MessageType::packet, 1, 0, 7}, type};

/// A whole field on one rank, of which a rank that holds half of each row asks for its part.
class Packets : public testing::Test {
 protected:
  [[nodiscard]] std::vector<std::string> write(int for_rank,
                                               const PacketHeader& as = header) const {
    const LocalRecords records(type, sender, 0, std::as_bytes(std::span(sent)));
    PacketWriter writer(as, sender.runs(receivers.boxes[for_rank]), 5 * type.bytes());
    std::vector<std::string> written;
    while (!writer.done()) written.push_back(writer.next(records));
    return written;
  }

  std::string read() {
    const LocalRecords records(type, receivers, 1, std::as_writable_bytes(std::span(received)));
    PacketReader reader(header, sender.runs(receivers.boxes[1]));
    return error_of([&] {
      for (const std::string& packet : packets) reader.read(packet, records);
      EXPECT_TRUE(reader.done());
    });
  }

  Distribution sender = Decomposition{{6, 2, 3, 2}};
  Distribution receivers = Decomposition{{6, 2, 3, 2}, {2, 1, 1, 1}};
  std::vector<double> sent = numbered_field(sender, 0, type.elements);
  std::vector<double> received = std::vector<double>(sent.size() / 2);
  std::vector<std::string> packets = write(1);
};

TEST_F(Packets, MayArriveShuffled) {
  std::shuffle(packets.begin(), packets.end() - 1, std::mt19937(1));
  EXPECT_EQ(read(), "no error");
  EXPECT_EQ(received, numbered_field(receivers, 1, type.elements));
}

TEST_F(Packets, AnyFlippedBitIsNoticed) {
  for (char& byte : packets[1]) {
    byte ^= 4;
    EXPECT_THAT(read(), testing::ContainsRegex("MQCD|version|checksum"));
    byte ^= 4;
  }
}

TEST_F(Packets, AnyTruncationIsNoticed) {
  while (!packets[0].empty()) {
    packets[0].pop_back();
    EXPECT_THAT(read(), testing::ContainsRegex("shorter|checksum"));
  }
}

TEST_F(Packets, ADuplicateIsNoticed) {
  packets.insert(packets.begin() + 4, packets[2]);
  EXPECT_THAT(read(), HasSubstr("duplicates"));
}

TEST_F(Packets, AMissingOneIsNoticed) {
  packets.erase(packets.begin());
  EXPECT_THAT(read(), HasSubstr("5 sites did not come, the first being site 3"));
}

TEST_F(Packets, AnotherRanksSitesAreRefused) {
  packets[3] = write(0)[3];
  EXPECT_THAT(read(), HasSubstr("out of the requested range"));
}

TEST_F(Packets, AnotherFieldIsRefused) {
  packets = write(1, {{MessageType::packet, 1, 0, 8}, type});
  EXPECT_THAT(read(), HasSubstr("for field 8"));
  packets = write(1, {header.envelope, type.with(Element::float32)});
  EXPECT_THAT(read(), HasSubstr("not of the offered type"));
}

TEST_F(Packets, AnotherVersionIsNamed) {
  packets[0][4] = 2;
  EXPECT_THAT(read(), HasSubstr("protocol version 2"));
}

TEST_F(Packets, NumberSitesIn64Bits) {
  const Box corner{{1022, 1023, 1023, 1022}, {2, 1, 1, 2}};
  sender.lattice = {1024, 1024, 1024, 1024};
  sender.boxes = {corner};
  receivers = sender;
  receivers.boxes = {{}, corner};
  received.resize(corner.sites() * type.elements);
  sent.resize(received.size());
  packets = write(1);
  EXPECT_EQ(read(), "no error");
  EXPECT_EQ(received, sent);

  packets.erase(packets.begin());
  const SiteIndex first = (SiteIndex{1023} << 30) - 2;
  EXPECT_THAT(read(), HasSubstr("the first being site " + std::to_string(first)));
}

TEST_F(Packets, HaveTheDocumentedLayout) {
  using namespace std::string_literals;
  EXPECT_EQ(packets[0].substr(0, 8), "MQCD\1\0\0\0"s);
  EXPECT_EQ(packets[0].substr(16, 56),
            "\5\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\7\0\0\0\0\0\0\0"  // envelope
            "\0\10\0\0\3\0\0\0"                                 // type
            "\2\0\0\0\0\0\0\0"                                  // two runs
            "\3\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"s);               // the first
  EXPECT_EQ(packets[0].size(), 56 + 2 * 16 + 5 * type.bytes());
}

}  // namespace
}  // namespace modqcd::comm

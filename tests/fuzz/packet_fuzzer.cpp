// The packets from one rank. The input is a series of bodies, each after a byte with its length.
// They get a valid envelope, so that the checksum does not stop them.

#include <algorithm>

#include "base/errors.hpp"
#include "comm/streams/packets.hpp"
#include "fuzz/fuzz_support.hpp"

namespace modqcd::fuzz {

void try_input(std::string_view input) {
  constexpr comm::RecordType type{comm::FieldKind::user, comm::Element::float64, 1};
  const comm::PacketHeader header{{comm::MessageType::packet}, type.with(comm::Element::float32)};
  const comm::Distribution field = Decomposition{{4, 2, 1, 1}, {2, 1, 1, 1}};

  constexpr double untouched = 0.1;  // no float is
  std::vector<double> numbers(field.boxes[0].sites(), untouched);
  const comm::LocalRecords records(type, field, 0, std::as_writable_bytes(std::span(numbers)));
  comm::PacketReader reader(header, field.runs(field.boxes[0]));
  try {
    while (!input.empty()) {
      const std::string_view body = input.substr(1, static_cast<unsigned char>(input.front()));
      input.remove_prefix(1 + body.size());
      comm::MessageWriter packet(header.envelope);
      body.copy(reinterpret_cast<char*>(packet.extend(body.size())), body.size());
      reader.read(std::move(packet).finish(), records);
    }
  } catch (const Error&) {
    return;
  }
  require(!reader.done() || std::ranges::count(numbers, untouched) == 0, "all sites have come");
}

}  // namespace modqcd::fuzz

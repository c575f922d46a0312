#include "comm/streams/wire.hpp"

#include <fmt/format.h>

#include <tuple>
#include <utility>

// Inlined, the hash uses this build's vector instructions.
#define XXH_INLINE_ALL
#pragma GCC diagnostic push
#if defined(__GNUC__) && !defined(__clang__)
// g++ 12 warns about its own AVX-512 intrinsics.
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xxhash.h>
#pragma GCC diagnostic pop

#include "base/errors.hpp"

namespace modqcd::comm {
namespace {

constexpr std::uint32_t mark = 0x4443514d;  // "MQCD"
constexpr std::uint32_t acknowledgement_ability = 1;
constexpr std::size_t checksum_offset = 8;
constexpr std::size_t checked_offset = 16;

static_assert(sizeof(Box) == 32 && sizeof(Run) == 16, "these go on the wire as they are");

std::uint64_t checksum(std::string_view checked) {
  return XXH3_64bits(checked.data(), checked.size());
}

template <class Enum>
Enum get_enum(MessageReader& message, Enum last, std::string_view what) {
  const auto value = message.get<Enum>();
  if (value > last) throw Error(fmt::format("there is no {} {}", what, static_cast<int>(value)));
  return value;
}

std::string describe(const Envelope& envelope) {
  return fmt::format("type {} from rank {} of group index {}, for field {}",
                     static_cast<std::uint32_t>(envelope.type), envelope.rank, envelope.group,
                     envelope.sequence);
}

}  // namespace

MessageWriter::MessageWriter(const Envelope& envelope, std::string buffer)
    : buffer_(std::move(buffer)) {
  put(mark);
  put(protocol_version);
  put(std::uint64_t{0});  // the checksum
  put(envelope.type);
  put(envelope.group);
  put(envelope.rank);
  put(envelope.with_acknowledgement ? acknowledgement_ability : std::uint32_t{0});
  put(envelope.sequence);
}

void MessageWriter::put_text(std::string_view text) {
  put<std::uint64_t>(text.size());
  text.copy(reinterpret_cast<char*>(extend(text.size())), text.size());
}

void MessageWriter::put_type(const RecordType& type, SiteSubset subset) {
  put(type.kind);
  put(type.element);
  put(subset);
  put(std::uint8_t{0});
  put(type.elements);
}

std::byte* MessageWriter::extend(std::size_t bytes) {
  const std::size_t start = std::exchange(size_, size_ + bytes);
  if (buffer_.size() < size_) buffer_.resize(size_);
  return reinterpret_cast<std::byte*>(buffer_.data()) + start;
}

std::string MessageWriter::finish() && {
  buffer_.resize(size_);
  const std::uint64_t sum = checksum(std::string_view(buffer_).substr(checked_offset));
  std::memcpy(buffer_.data() + checksum_offset, &sum, sizeof sum);
  return std::move(buffer_);
}

MessageReader::MessageReader(std::string_view message) : unread_(message) {
  if (get<std::uint32_t>() != mark) throw Error("a message does not start with \"MQCD\"");
  if (const auto version = get<std::uint32_t>(); version != protocol_version) {
    throw Error(fmt::format("the sender speaks protocol version {}, but this program version {}",
                            version, protocol_version));
  }
  const auto stated_checksum = get<std::uint64_t>();
  if (stated_checksum != checksum(unread_)) throw Error("a message is corrupt: wrong checksum");
  envelope_.type = get<MessageType>();
  envelope_.group = get<GroupIndex>();
  envelope_.rank = get<int>();
  envelope_.with_acknowledgement = (get<std::uint32_t>() & acknowledgement_ability) != 0;
  envelope_.sequence = get<std::uint64_t>();
}

void MessageReader::expect(Envelope expected) const {
  expected.with_acknowledgement = envelope_.with_acknowledgement;
  if (envelope_ == expected) return;
  throw Error(fmt::format("expected a message of {}, but got one of {}", describe(expected),
                          describe(envelope_)));
}

std::string MessageReader::get_text() {
  const auto length = get<std::uint64_t>();
  return {reinterpret_cast<const char*>(take(length, 1)), length};
}

std::pair<RecordType, SiteSubset> MessageReader::get_type() {
  RecordType type;
  type.kind = get<FieldKind>();
  type.element = get<Element>();
  const SiteSubset subset = get_enum(*this, SiteSubset::odd, "site subset");
  get<std::uint8_t>();
  type.elements = get<std::uint32_t>();
  return {type, subset};
}

const std::byte* MessageReader::take(std::uint64_t count, std::size_t item_bytes) {
  if (count > unread_.size() / item_bytes) throw Error("a message is shorter than its contents");
  const auto* start = reinterpret_cast<const std::byte*>(unread_.data());
  unread_.remove_prefix(count * item_bytes);
  return start;
}

void MessageReader::expect_end() const {
  if (!unread_.empty()) throw Error("a message is longer than its contents");
}

std::string encode_offer(const Offer& offer) {
  MessageWriter message(
      {MessageType::offer, offer.from, 0, offer.sequence, offer.takes_acknowledgement});
  message.put_type(offer.field.type, offer.distribution.subset);
  message.put(offer.distribution.lattice);
  message.put(offer.mode);
  message.put<std::uint32_t>(offer.distribution.ranks());
  for (const Box& box : offer.distribution.boxes) message.put(box);
  message.put_text(offer.field.name);
  message.put_text(offer.field.metadata);
  message.put_text(offer.field.attachment);
  return std::move(message).finish();
}

Offer decode_offer(MessageReader& message, int sending_ranks) {
  Offer offer;
  offer.from = message.envelope().group;
  offer.sequence = message.envelope().sequence;
  offer.takes_acknowledgement = message.envelope().with_acknowledgement;
  std::tie(offer.field.type, offer.distribution.subset) = message.get_type();
  offer.distribution.lattice = message.get<Coordinate>();
  offer.mode = get_enum(message, TransferMode::serial, "transfer mode");
  for (auto ranks = message.get<std::uint32_t>(); ranks > 0; --ranks) {
    offer.distribution.boxes.push_back(message.get<Box>());
  }
  offer.field.name = message.get_text();
  offer.field.metadata = message.get_text();
  offer.field.attachment = message.get_text();
  message.expect_end();
  try {
    if (offer.distribution.ranks() != sending_ranks) {
      throw Error(fmt::format("it has {} boxes, but the group has {} ranks",
                              offer.distribution.ranks(), sending_ranks));
    }
    offer.field.type.validate();
    offer.distribution.validate();
  } catch (const Error& fault) {
    throw Error(fmt::format("the offer of \"{}\" is faulty: {}", offer.field.name, fault.what()));
  }
  return offer;
}

std::string encode_note(GroupIndex from, const WaitNote& note) {
  MessageWriter message({MessageType::wait_note, from});
  message.put(note.reason);
  message.put(static_cast<std::uint32_t>(note.awaited.size()));
  for (const WaitNote::Awaited& awaited : note.awaited) message.put(awaited);
  for (const WaitNote::Deeds& deeds : note.deeds) message.put(deeds);
  message.put_text(note.description);
  return std::move(message).finish();
}

WaitNote decode_note(MessageReader& message, int groups) {
  WaitNote note{get_enum(message, WaitNote::Reason::free_slot, "reason to wait")};
  for (auto count = message.get<std::uint32_t>(); count > 0; --count) {
    note.awaited.push_back(message.get<WaitNote::Awaited>());
    if (note.awaited.back().group >= static_cast<std::uint64_t>(groups)) {
      throw Error("it says that it waits for a group that does not exist");
    }
  }
  for (int group = 0; group < groups; ++group) note.deeds.push_back(message.get<WaitNote::Deeds>());
  note.description = message.get_text();
  message.expect_end();
  return note;
}

}  // namespace modqcd::comm

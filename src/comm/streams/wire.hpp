#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "comm/streams/offer.hpp"
#include "comm/streams/standstill.hpp"

// The bytes of the stream protocol's messages, as docs/protocol.md specifies them. Readers throw an
// Error that gives the fault alone; their callers add the sender and the field.

namespace modqcd::comm {

static_assert(std::endian::native == std::endian::little, "the wire is little-endian");

inline constexpr std::uint32_t protocol_version = 1;

enum class MessageType : std::uint32_t {
  offer = 1,
  end_of_stream,
  request,
  decline,
  packet,
  wait_note,
  goodbye,
  acknowledgement
};

/// Starts every message.
struct Envelope {
  MessageType type{};
  GroupIndex group = 0;  ///< of this message's sender
  int rank = 0;          ///< in that group
  std::uint64_t sequence = 0;
  /// In an offer: the sender listens for an acknowledgement. In a request or a decline: the
  /// receiver of the field promises one.
  bool with_acknowledgement = false;

  bool operator==(const Envelope&) const = default;
};

/// The tags of messages between leaders. All announcements share one tag, so that none overtakes
/// another.
inline constexpr int announcement_tag = 0;
inline constexpr int acknowledgement_tag = 1;

/// Each field in flight between two groups has its own pair of MPI tags. The MPI standard
/// guarantees enough tags for this many pairs.
inline constexpr std::uint64_t tag_pairs = 16384;

constexpr int request_tag(std::uint64_t sequence) {
  return static_cast<int>(2 * (sequence % tag_pairs));
}
constexpr int packet_tag(std::uint64_t sequence) {
  return request_tag(sequence) + 1;
}

class MessageWriter {
 public:
  /// Writes over `buffer`, if there is one to reuse.
  explicit MessageWriter(const Envelope& envelope, std::string buffer = {});

  template <class T>
  void put(const T& value) {
    std::memcpy(extend(sizeof value), &value, sizeof value);
  }
  void put_text(std::string_view text);
  void put_type(const RecordType& type, SiteSubset subset);

  /// Room for the caller to fill.
  std::byte* extend(std::size_t bytes);

  /// Adds the checksum.
  std::string finish() &&;

 private:
  std::string buffer_;
  std::size_t size_ = 0;
};

class MessageReader {
 public:
  /// Checks the mark, the version and the checksum.
  explicit MessageReader(std::string_view message);

  [[nodiscard]] const Envelope& envelope() const { return envelope_; }
  /// Throws an Error unless the envelope is the expected one. `with_acknowledgement` is ignored.
  void expect(Envelope expected) const;

  template <class T>
  T get() {
    T value;
    std::memcpy(&value, take(1, sizeof value), sizeof value);
    return value;
  }
  std::string get_text();
  std::pair<RecordType, SiteSubset> get_type();

  /// The next `count` items, of `item_bytes` each.
  const std::byte* take(std::uint64_t count, std::size_t item_bytes);
  void expect_end() const;

 private:
  std::string_view unread_;
  Envelope envelope_;
};

std::string encode_offer(const Offer& offer);
Offer decode_offer(MessageReader& message, int sending_ranks);

std::string encode_note(GroupIndex from, const WaitNote& note);
WaitNote decode_note(MessageReader& message, int groups);

}  // namespace modqcd::comm

#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "comm/records/distribution.hpp"
#include "comm/streams/wire.hpp"

namespace modqcd::comm {

/// One rank's records of a field, in its own precision.
template <class Byte>
struct LocalRecords {
  RecordType type;
  RecordIndex index;
  std::span<Byte> bytes;

  LocalRecords(const RecordType& record_type, const Distribution& distribution, int rank,
               std::span<Byte> records)
      : type(record_type), index(distribution.runs(distribution.boxes[rank])), bytes(records) {}

  [[nodiscard]] Byte* at(const Run& run) const {
    return bytes.data() + index.position(run) * type.bytes();
  }
};

/// What all packets from one rank for one field have in common.
struct PacketHeader {
  Envelope envelope;
  RecordType type;  ///< on the wire
  SiteSubset subset = SiteSubset::all;
};

/// Cuts the sites that one rank has asked for into packets. The last packet is empty.
class PacketWriter {
 public:
  PacketWriter(const PacketHeader& header, std::vector<Run> runs, std::size_t packet_bytes);

  [[nodiscard]] bool done() const { return done_; }

  /// Writes the next packet over `buffer`.
  std::string next(const LocalRecords<const std::byte>& records, std::string buffer = {});

 private:
  std::vector<Run> take_runs();

  PacketHeader header_;
  std::vector<Run> runs_;
  std::size_t next_run_ = 0;
  SiteIndex sites_per_packet_;
  bool done_ = false;
};

/// Checks and unpacks the packets from one rank, in any order but for the last, empty one.
class PacketReader {
 public:
  PacketReader(const PacketHeader& header, std::vector<Run> expected);

  /// Whether the last packet has come.
  [[nodiscard]] bool done() const { return done_; }

  /// Throws an Error that gives the fault.
  void read(std::string_view packet, const LocalRecords<std::byte>& records);

 private:
  void cross_off(const Run& run);
  void check_complete() const;

  PacketHeader header_;
  std::vector<Run> expected_;
  std::map<SiteIndex, SiteIndex> missing_;  ///< the end of each run, by its first site
  bool done_ = false;
};

}  // namespace modqcd::comm

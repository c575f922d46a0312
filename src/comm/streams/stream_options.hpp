#pragma once

#include <cstddef>
#include <optional>

namespace modqcd::comm {

struct StreamOptions {
  /// How many fields this group may have sent that are not yet received.
  int fields_in_flight = 2;
  /// The most payload in a packet, unless one record is larger.
  std::size_t packet_bytes = std::size_t{1} << 19;
  /// A wait this long says whom it awaits, and again each time that it has doubled.
  double report_after_seconds = 600;
  /// A wait this long is an error.
  std::optional<double> deadline_seconds{};

  static constexpr int most_fields_in_flight = 4096;
  static constexpr int largest_packet_bytes = 1 << 26;

  /// Throws an InputError for a value out of range.
  void validate() const;
};

}  // namespace modqcd::comm

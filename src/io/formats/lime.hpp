#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.hpp"

/// The container of ILDG and SciDAC files: records back to back, each a big-endian header of 144
/// bytes and a payload that is padded to a multiple of 8.
namespace modqcd::io::lime {

struct Record {
  std::string type;
  std::uint64_t offset = 0;  ///< of the payload
  std::uint64_t bytes = 0;
};

bool is_lime(InputFile& file);

/// All payloads lie within the file.
std::vector<Record> read_records(InputFile& file);

/// The payload up to its first NUL.
std::string read_text(InputFile& file, const Record& record);

/// A record's place in its message. Real files get these wrong, so readers ignore them.
enum Flags : std::uint16_t { within = 0, begins = 0x8000, ends = 0x4000 };

std::string record_header(std::string_view type, std::uint64_t payload_bytes, Flags flags);
std::string padding(std::uint64_t payload_bytes);

/// A whole record. Its text ends in a NUL, as QIO expects.
std::string text_record(std::string_view type, std::string_view text, Flags flags = within);

}  // namespace modqcd::io::lime

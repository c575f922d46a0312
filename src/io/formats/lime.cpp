#include "io/formats/lime.hpp"

#include <fmt/format.h>

#include "io/fields/byte_order.hpp"
#include "io/text.hpp"

namespace modqcd::io::lime {
namespace {

constexpr auto lime_order = std::endian::big;
constexpr std::uint32_t lime_signature = 0x456789ab, version = 1;
constexpr std::size_t length_at = 8, type_at = 16, header_bytes = 144;

// Far beyond real files, so that a damaged one costs little time and memory.
constexpr std::size_t most_records = 100000;
constexpr std::size_t longest_text_mib = 16;

std::string up_to_nul(std::string_view text) {
  return std::string(text.substr(0, text.find('\0')));
}

}  // namespace

bool is_lime(InputFile& file) {
  const std::string start = file.read(0, sizeof lime_signature);
  return start.size() == sizeof lime_signature &&
         load<std::uint32_t>(start.data(), lime_order) == lime_signature;
}

std::vector<Record> read_records(InputFile& file) {
  std::vector<Record> records;
  for (std::uint64_t offset = 0; offset < file.size();) {
    const std::string header = file.read(offset, header_bytes);
    if (!record_header({}, 0, within).starts_with(header.substr(0, sizeof lime_signature))) {
      refuse(file.path(), fmt::format("it is damaged: no LIME record starts at byte {}", offset));
    }
    if (header.size() < header_bytes) {
      refuse(file.path(),
             fmt::format("it is truncated, within the LIME record at byte {}", offset));
    }
    if (records.size() == most_records) {
      refuse(file.path(), fmt::format("it has more than {} LIME records", most_records));
    }
    const Record record{up_to_nul(header.substr(type_at)), offset + header_bytes,
                        load<std::uint64_t>(&header[length_at], lime_order)};
    if (record.bytes > file.size() - record.offset) {
      refuse(file.path(),
             fmt::format("it is truncated, or damaged: its record '{}' claims {} bytes, and {} are "
                         "left",
                         printable(record.type), record.bytes, file.size() - record.offset));
    }
    offset = record.offset + record.bytes + padding(record.bytes).size();
    records.push_back(record);
  }
  return records;
}

std::string read_text(InputFile& file, const Record& record) {
  if (record.bytes > longest_text_mib << 20) {
    refuse(file.path(), fmt::format("its record '{}' has more than {} MiB of text", record.type,
                                    longest_text_mib));
  }
  return up_to_nul(file.read(record.offset, record.bytes));
}

std::string record_header(std::string_view type, std::uint64_t payload_bytes, Flags flags) {
  std::string header;
  append(header, lime_signature, lime_order);
  append(header, version << 16 | flags, lime_order);
  append(header, payload_bytes, lime_order);
  header += type;
  header.resize(header_bytes);
  return header;
}

std::string padding(std::uint64_t payload_bytes) {
  return std::string((8 - payload_bytes % 8) % 8, '\0');
}

std::string text_record(std::string_view type, std::string_view text, Flags flags) {
  const std::string payload = std::string(text) + '\0';
  return record_header(type, payload.size(), flags) + payload + padding(payload.size());
}

}  // namespace modqcd::io::lime

// The NERSC archive format: lines of "KEY = value" from BEGIN_HEADER to END_HEADER, and then the
// links in canonical order.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/formats/format.hpp"
#include "io/text.hpp"

namespace modqcd::io {
namespace {

constexpr std::string_view first_line = "BEGIN_HEADER";
constexpr std::string_view last_line = "END_HEADER";
constexpr std::size_t longest_header = std::size_t{1} << 18;  // real ones have a kilobyte or two

/// The header's entries. Writers embed blocks of their own, so any other line is passed over.
class Entries {
 public:
  explicit Entries(InputFile& file) : path_(file.path()) {
    const std::string start = file.read(0, longest_header);
    for (auto end = start.find('\n'); end != std::string::npos; end = start.find('\n', bytes_)) {
      const auto line = trimmed(std::string_view(start).substr(bytes_, end - bytes_));
      bytes_ = end + 1;
      if (line == last_line) return;
      if (const auto equals = line.find('='); equals != std::string_view::npos) {
        const auto value = trimmed(line.substr(equals + 1));
        if (!value.empty()) values_.emplace(trimmed(line.substr(0, equals)), value);
      }
    }
    refuse(path_, "its NERSC header has no END_HEADER line; the file is truncated or damaged");
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const {
    const auto [first, end] = values_.equal_range(key);
    if (first == end) return {};
    if (std::any_of(first, end,
                    [&, first = first](const auto& entry) { return entry != *first; })) {
      refuse(path_, "its NERSC header gives different values for " + key);
    }
    return first->second;
  }

  /// For keys that only describe the field, and may be repeated.
  [[nodiscard]] std::string first(const std::string& key) const {
    const auto [entry, end] = values_.equal_range(key);
    return entry == end ? "" : entry->second;
  }

  [[nodiscard]] std::string required(const std::string& key) const {
    const auto value = find(key);
    if (!value) refuse(path_, "its NERSC header has no " + key);
    return *value;
  }

  [[noreturn]] void refuse_value(const std::string& key, std::string_view expected) const {
    refuse(path_, fmt::format("its NERSC header has {} = {}, which is not {}", key,
                              printable(required(key)), expected));
  }

 private:
  std::filesystem::path path_;
  std::multimap<std::string, std::string> values_;
  std::size_t bytes_ = 0;
};

Coordinate lattice_of(const Entries& entries) {
  Coordinate lattice{};
  for (int mu = 0; mu < dimensions; ++mu) {
    const std::string key = fmt::format("DIMENSION_{}", mu + 1);
    lattice[mu] = parse<int>(entries.required(key)).value_or(0);
    if (lattice[mu] < 1) entries.refuse_value(key, "a possible extent");
  }
  return lattice;
}

std::vector<double> average_of(const Entries& entries, const std::string& key) {
  const auto text = entries.find(key);
  if (!text) return {};
  const auto value = parse<double>(*text);
  if (!value || !std::isfinite(*value)) entries.refuse_value(key, "a number");
  return {*value};
}

Checksum checksum_of(const Entries& entries) {
  const auto text = entries.find("CHECKSUM");
  if (!text) return {};
  const auto sum = parse_hexadecimal(*text);
  if (!sum) entries.refuse_value("CHECKSUM", "a 32-bit hexadecimal number");
  return {Checksum::Kind::nersc, *sum};
}

int rows_of(const Entries& entries) {
  const std::string type = entries.required("DATATYPE");
  if (type == "4D_SU3_GAUGE") return 2;
  if (type == "4D_SU3_GAUGE_3x3") return 3;
  entries.refuse_value("DATATYPE", "an SU(3) gauge field (4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3)");
}

Encoding encoding_of(const Entries& entries, InputFile& file) {
  const int rows = rows_of(entries);
  const std::string name = entries.find("FLOATING_POINT").value_or("IEEE32BIG");
  for (const int precision : {32, 64}) {
    const Encoding big{precision, std::endian::big, rows};
    const Encoding little{precision, std::endian::little, rows};
    const std::string bare = fmt::format("IEEE{}", precision);
    if (name == bare + "BIG") return big;
    if (name == bare + "LITTLE") return little;
    // A name without a byte order means big-endian to SZIN, but little-endian to Grid. Only one
    // reading gives SU(3) links, and the checksum confirms it later.
    if (name == bare) return starts_with_su3_link(file, entries.bytes(), little) ? little : big;
  }
  entries.refuse_value("FLOATING_POINT", "IEEE32 or IEEE64, alone or followed by BIG or LITTLE");
}

FieldMetadata metadata_of(const Entries& entries) {
  return {.ensemble_id = entries.first("ENSEMBLE_ID"),
          .ensemble_label = entries.first("ENSEMBLE_LABEL"),
          .sequence_number = parse<std::int64_t>(entries.first("SEQUENCE_NUMBER")).value_or(0)};
}

std::string number_format(const Encoding& encoding) {
  if (encoding.byte_order == std::endian::big) return fmt::format("IEEE{}BIG", encoding.precision);
  return encoding.precision == 64 ? "IEEE64LITTLE" : "IEEE32";  // Grid knows no IEEE32LITTLE
}

std::string header_text(const FieldHeader& header) {
  std::string text = std::string(first_line) + '\n';
  const auto add = [&](std::string_view key, const auto& value) {
    std::string line = fmt::format("{} = {}", key, value);
    std::ranges::replace(line, '\n', ' ');
    text += line + '\n';
  };
  const Encoding& encoding = header.encoding;
  add("HDR_VERSION", "1.0");
  add("DATATYPE", encoding.rows == 2 ? "4D_SU3_GAUGE" : "4D_SU3_GAUGE_3x3");
  add("STORAGE_FORMAT", "1.0");
  for (int mu = 0; mu < dimensions; ++mu)
    add(fmt::format("DIMENSION_{}", mu + 1), header.lattice[mu]);
  add("LINK_TRACE", header.link_traces.front());
  add("PLAQUETTE", header.plaquettes.front());
  for (int mu = 0; mu < dimensions; ++mu) add(fmt::format("BOUNDARY_{}", mu + 1), "PERIODIC");
  add("CHECKSUM", header.checksum.to_string());
  const auto or_unknown = [](const std::string& name) { return name.empty() ? "unknown" : name; };
  add("ENSEMBLE_ID", or_unknown(header.metadata.ensemble_id));
  add("ENSEMBLE_LABEL", or_unknown(header.metadata.ensemble_label));
  add("SEQUENCE_NUMBER", header.metadata.sequence_number);
  add("CREATOR", "modqcd");
  add("CREATOR_HARDWARE", "unknown");
  add("CREATION_DATE", time_stamp());
  add("ARCHIVE_DATE", time_stamp());
  add("FLOATING_POINT", number_format(encoding));
  return text + std::string(last_line) + '\n';
}

class Nersc : public Format {
 public:
  [[nodiscard]] Abilities abilities() const override {
    return {.extensions = {".nersc"},
            .precisions = {64, 32},
            .byte_orders = {std::endian::big, std::endian::little},
            .checksum = Checksum::Kind::nersc,
            .holds_two_rows = true};
  }

  [[nodiscard]] bool recognises(InputFile& file) const override {
    return file.read(0, first_line.size()) == first_line;
  }

  [[nodiscard]] std::vector<FieldHeader> read_headers(
      InputFile& file, const std::optional<Coordinate>& /*given_lattice*/) const override {
    const Entries entries(file);
    const FieldHeader header{.format = FileFormat::nersc,
                             .lattice = lattice_of(entries),
                             .encoding = encoding_of(entries, file),
                             .data_offset = entries.bytes(),
                             .checksum = checksum_of(entries),
                             .plaquettes = average_of(entries, "PLAQUETTE"),
                             .link_traces = average_of(entries, "LINK_TRACE"),
                             .metadata = metadata_of(entries)};
    check_data_size(file.path(), header, file.size() - header.data_offset);
    return {header};
  }

  std::uint64_t write_frame(const comm::SharedFile& file,
                            const FieldHeader& header) const override {
    return write_around_sites(file, header, header_text(header));
  }
};

}  // namespace

const Format& nersc_format() {
  static const Nersc format;
  return format;
}

}  // namespace modqcd::io

#include "io/nersc.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "io/su3.hpp"

namespace modqcd::io {
namespace {

constexpr std::string_view first_line = "BEGIN_HEADER";
constexpr std::string_view last_line = "END_HEADER";
constexpr std::size_t longest_header = std::size_t{1} << 20;  // real ones have a kilobyte or two

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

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

/// The number that all of the text spells. `base` is for integers.
template <class Number, class... Base>
std::optional<Number> parse(std::string_view text, Base... base) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base...);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

Coordinate lattice_of(const Entries& entries) {
  Coordinate lattice{};
  for (int mu = 0; mu < dimensions; ++mu) {
    const std::string key = fmt::format("DIMENSION_{}", mu + 1);
    lattice[mu] = parse<int>(entries.required(key)).value_or(0);
    if (lattice[mu] < 1) entries.refuse_value(key, "a possible extent");
  }
  return lattice;
}

std::optional<double> observable_of(const Entries& entries, const std::string& key) {
  const auto text = entries.find(key);
  if (!text) return {};
  const auto value = parse<double>(*text);
  if (!value || !std::isfinite(*value)) entries.refuse_value(key, "a number");
  return value;
}

std::optional<Checksum> checksum_of(const Entries& entries) {
  const auto text = entries.find("CHECKSUM");
  if (!text) return {};
  const bool has_prefix = text->starts_with("0x") || text->starts_with("0X");
  const auto sum = parse<std::uint32_t>(text->substr(has_prefix ? 2 : 0), 16);
  if (!sum) entries.refuse_value("CHECKSUM", "a 32-bit hexadecimal number");
  return Checksum(*sum);
}

int rows_of(const Entries& entries) {
  const std::string type = entries.required("DATATYPE");
  if (type == "4D_SU3_GAUGE") return 2;
  if (type == "4D_SU3_GAUGE_3x3") return 3;
  entries.refuse_value("DATATYPE", "an SU(3) gauge field (4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3)");
}

bool first_site_has_su3_link(InputFile& file, std::uint64_t offset, const LinkEncoding& encoding) {
  const std::string stored = file.read(offset, encoding.site_bytes());
  if (stored.size() < encoding.site_bytes()) return false;
  std::array<double, site_link_reals> links{};
  decode_links(encoding, std::as_bytes(std::span(stored)), links);
  return is_su3(links.data());
}

LinkEncoding encoding_of(const Entries& entries, InputFile& file) {
  const int rows = rows_of(entries);
  const std::string name = entries.find("FLOATING_POINT").value_or("IEEE32BIG");
  for (const int precision : {32, 64}) {
    const LinkEncoding big{precision, std::endian::big, rows};
    const LinkEncoding little{precision, std::endian::little, rows};
    const std::string bare = fmt::format("IEEE{}", precision);
    if (name == bare + "BIG") return big;
    if (name == bare + "LITTLE") return little;
    // SZIN means big-endian by this and Grid little-endian. Only one reading gives SU(3) links, and
    // the checksum confirms it later.
    if (name == bare) return first_site_has_su3_link(file, entries.bytes(), little) ? little : big;
  }
  entries.refuse_value("FLOATING_POINT", "IEEE32 or IEEE64, alone or followed by BIG or LITTLE");
}

}  // namespace

bool is_nersc(InputFile& file) {
  return file.read(0, first_line.size()) == first_line;
}

GaugeHeader read_nersc_header(InputFile& file) {
  const Entries entries(file);
  const GaugeHeader header{.format = GaugeFormat::nersc,
                           .lattice = lattice_of(entries),
                           .encoding = encoding_of(entries, file),
                           .data_offset = entries.bytes(),
                           .checksum = checksum_of(entries),
                           .plaquette = observable_of(entries, "PLAQUETTE"),
                           .link_trace = observable_of(entries, "LINK_TRACE")};
  check_data_size(file.path(), header.lattice, header.encoding.site_bytes(),
                  file.size() - header.data_offset);
  return header;
}

}  // namespace modqcd::io

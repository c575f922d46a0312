// Reads what SciDAC and ILDG files say about their fields. Writers differ in which records they
// give and in what order, so each fact is taken from wherever it stands.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/fields/link_record.hpp"
#include "io/formats/format.hpp"
#include "io/formats/lime.hpp"
#include "io/formats/scidac.hpp"
#include "io/text.hpp"

namespace modqcd::io::scidac {
namespace {

constexpr int largest_site_bytes = 1 << 30;
constexpr std::size_t most_text_mib = 256;

/// A field's data, and the other records that speak of it.
struct FieldRecords {
  lime::Record data;
  std::map<std::string, lime::Record, std::less<>> others;
};

std::vector<FieldRecords> group_by_field(const std::vector<lime::Record>& records) {
  std::vector<FieldRecords> fields;
  FieldRecords next;
  for (const lime::Record& record : records) {
    const std::string& type = record.type;
    if (type == binary_data || type == ildg_binary_data) {
      next.data = record;
      fields.push_back(next);
      std::erase_if(next.others, [](const auto& other) {
        return other.first != private_file_xml && other.first != file_xml;
      });
    } else if (type == checksum_xml && !fields.empty()) {
      fields.back().others.emplace(type, record);
    } else {
      next.others[type] = record;
    }
  }
  // What follows the last field, such as a logical name, is about that field.
  if (!fields.empty()) fields.back().others.merge(next.others);
  return fields;
}

class HeaderReader {
 public:
  HeaderReader(InputFile& file, const FieldRecords& records) : file_(file), records_(records) {}

  /// QIO can store plain arrays beside fields.
  [[nodiscard]] bool is_lattice_field() {
    return number<int>(private_record_xml, "recordtype").value_or(0) == 0 &&
           number<int>(private_record_xml, "globaldata").value_or(0) == 0;
  }

  FieldHeader read(const std::optional<Coordinate>& given_lattice) {
    if (has(tmlqcd_propagator_xml) || has(tmlqcd_source_xml)) {
      fail("it holds tmLQCD's fermion fields, which modqcd does not read");
    }
    check_gauge_group();
    const bool is_ildg = has(ildg_format_xml) ||
                         (records_.data.type == ildg_binary_data && !has(private_record_xml));
    FieldHeader header{.format = is_ildg ? FileFormat::ildg : FileFormat::scidac,
                       .lattice = lattice(given_lattice),
                       .data_offset = records_.data.offset,
                       .checksum = checksum(),
                       .metadata = {text(file_xml), text(record_xml), text(ildg_logical_name)}};
    find_type(header);
    if (number<int>(private_file_xml, "volfmt").value_or(0) != 0) {
      fail("it is one part of a multi-file SciDAC volume; join the parts first");
    }
    check_data_size(file_.path(), header, records_.data.bytes, DataEnd::stated);
    if (header.is_gauge()) find_averages(header);
    return header;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { refuse(file_.path(), cause); }

  [[noreturn]] void refuse_value(std::string_view type, std::string_view tag,
                                 std::string_view expected) {
    fail(fmt::format("its {} record has {} = '{}', which is not {}", type, tag,
                     printable(value(type, tag).value_or("")), expected));
  }

  [[nodiscard]] bool has(std::string_view type) const { return records_.others.contains(type); }

  /// Empty if there is no such record.
  const std::string& text(std::string_view type) {
    const auto [entry, is_new] = texts_.try_emplace(type);
    if (is_new && has(type)) {
      entry->second = lime::read_text(file_, records_.others.find(type)->second);
    }
    return entry->second;
  }

  std::optional<std::string_view> value(std::string_view type, std::string_view tag) {
    const auto found = xml_value(text(type), tag);
    return found && !found->empty() ? found : std::nullopt;
  }

  template <class Number>
  std::optional<Number> number(std::string_view type, std::string_view tag) {
    const auto found = value(type, tag);
    if (!found) return {};
    const auto parsed = parse<Number>(*found);
    if (!parsed) refuse_value(type, tag, "a possible number");
    return parsed;
  }

  void check_gauge_group() {
    const std::string_view field = value(ildg_format_xml, "field").value_or("su3gauge");
    if (field != "su3gauge") refuse_value(ildg_format_xml, "field", "an SU(3) gauge field");
    // Fields without colour say 0.
    const int colours = number<int>(private_record_xml, "colors").value_or(0);
    if (colours != 0 && colours != 3) {
      fail(fmt::format("its field has {} colours, and modqcd knows only SU(3)", colours));
    }
  }

  /// Grid and Hadrons may write a field without a file record.
  std::optional<Coordinate> grids_lattice() {
    const int count = number<int>(grid_format_xml, "nd").value_or(0);
    if (count == 0) return {};
    if (count != dimensions) fail(fmt::format("its field has {} dimensions, not 4", count));
    std::string_view rest = text(grid_format_xml);
    rest.remove_prefix(std::min(rest.find("<dimension>"), rest.size()));
    Coordinate extents{};
    for (int& extent : extents) {
      const auto item = xml_value(rest, "elem");
      extent = parse<int>(item.value_or("")).value_or(0);
      if (extent < 1) fail("its grid-format record does not give four possible extents");
      rest.remove_prefix(item->data() - rest.data());
    }
    return extents;
  }

  Coordinate lattice(const std::optional<Coordinate>& given) {
    std::optional<Coordinate> stated;
    if (const auto extents = value(private_file_xml, "dims")) {
      stated = parse_four_integers(*extents);
      if (!stated) refuse_value(private_file_xml, "dims", "four extents");
    }
    if (has(ildg_format_xml)) {
      Coordinate extents{};
      for (int mu = 0; mu < dimensions; ++mu) {
        const std::string tag{'l', "xyzt"[mu]};
        extents[mu] = number<int>(ildg_format_xml, tag).value_or(0);
        if (extents[mu] < 1) refuse_value(ildg_format_xml, tag, "a possible extent");
      }
      if (stated && *stated != extents) {
        fail(fmt::format("its records give two lattices, {} and {}", to_string(*stated),
                         to_string(extents)));
      }
      stated = extents;
    }
    if (!stated) stated = grids_lattice();
    if (!stated && !given) {
      fail("it does not state its lattice; give it with --lattice, or gauge.lattice in a job");
    }
    return stated ? *stated : *given;
  }

  std::optional<int> precision() {
    std::optional<int> bits;
    if (const auto letter = value(private_record_xml, "precision")) {
      if (letter != "F" && letter != "D") refuse_value(private_record_xml, "precision", "F or D");
      bits = letter == "F" ? 32 : 64;
    }
    if (const auto ildg = number<int>(ildg_format_xml, "precision")) {
      if (*ildg != 32 && *ildg != 64) refuse_value(ildg_format_xml, "precision", "32 or 64");
      if (bits && bits != ildg) fail("its records give two precisions");
      bits = ildg;
    }
    return bits;
  }

  /// Without SciDAC's record it is a gauge field, and its length tells the precision.
  void find_type(FieldHeader& header) {
    const auto bits = precision();
    const int rows = number<int>(ildg_format_xml, "rows").value_or(3);
    if (rows != 2 && rows != 3) refuse_value(ildg_format_xml, "rows", "2 or 3");
    header.encoding = {bits.value_or(32), std::endian::big, rows};

    if (has(private_record_xml) && rows == 3) {
      if (!bits) refuse_value(private_record_xml, "precision", "F or D");
      const int real_bytes = *bits / 8;
      const int item_bytes = number<int>(private_record_xml, "typesize").value_or(0);
      const int count = number<int>(private_record_xml, "datacount").value_or(0);
      if (item_bytes < 1 || item_bytes % real_bytes != 0) {
        refuse_value(private_record_xml, "typesize", "the size of some numbers");
      }
      if (count < 1 || count > largest_site_bytes / item_bytes) {
        refuse_value(private_record_xml, "datacount", "a possible count");
      }
      // Some writers of two-row links say so only by their size.
      if (has(ildg_format_xml) && count * item_bytes == dimensions * 2 * row_reals * real_bytes) {
        header.encoding.rows = 2;
      } else {
        header.type = record_type(count, item_bytes / real_bytes);
      }
    } else if (!bits && static_cast<double>(records_.data.bytes) > data_size(header)) {
      header.encoding.precision = 64;
    }
  }

  Checksum checksum() {
    if (!has(checksum_xml)) return {};
    const auto word = [&](std::string_view tag) {
      const auto sum = parse_hexadecimal(value(checksum_xml, tag).value_or(""));
      if (!sum) refuse_value(checksum_xml, tag, "a 32-bit hexadecimal number");
      return *sum;
    };
    return {Checksum::Kind::scidac, word("suma"), word("sumb")};
  }

  /// These records are optional, and writers put 0 or a word for what they did not measure.
  void find_averages(FieldHeader& header) {
    const auto add = [](std::vector<double>& stated, std::optional<std::string_view> text) {
      const double average = parse<double>(text.value_or("")).value_or(0);
      if (average != 0) stated.push_back(average);
    };
    add(header.plaquettes, value(grid_format_xml, "plaquette"));
    add(header.link_traces, value(grid_format_xml, "link_trace"));
    for (const std::string_view type : {file_xml, record_xml}) {
      if (text(type).find("<usqcdInfo") == std::string::npos) continue;
      add(header.plaquettes, value(type, "plaq"));
      add(header.link_traces, value(type, "linktr"));
    }
    constexpr std::string_view key = "plaquette =";
    if (const std::string_view info = trimmed(text(tmlqcd_info)); info.starts_with(key)) {
      add(header.plaquettes, trimmed(info.substr(0, info.find('\n')).substr(key.size())));
    }
  }

  InputFile& file_;
  const FieldRecords& records_;
  std::map<std::string_view, std::string> texts_;
};

}  // namespace

std::vector<FieldHeader> read_headers(InputFile& file,
                                      const std::optional<Coordinate>& given_lattice) {
  std::vector<FieldHeader> headers;
  std::size_t text_bytes = 0;  // each field has a copy of the file's own text
  const std::vector<lime::Record> all_records = lime::read_records(file);
  for (const FieldRecords& records : group_by_field(all_records)) {
    HeaderReader reader(file, records);
    if (!reader.is_lattice_field()) continue;
    headers.push_back(reader.read(given_lattice));
    headers.back().dataset = std::to_string(headers.size() - 1);
    text_bytes += headers.back().metadata.file_xml.size();
    if (text_bytes > most_text_mib << 20) {
      refuse(file.path(), fmt::format("its fields have more than {} MiB of text", most_text_mib));
    }
  }
  if (headers.empty()) {
    const std::string& last = all_records.back().type;
    const bool announces_data = last == private_record_xml || last == record_xml ||
                                last == ildg_format_xml || last == grid_format_xml;
    refuse(file.path(), announces_data ? fmt::format("it is truncated after its record '{}'", last)
                                       : "none of its LIME records holds a lattice field");
  }
  return headers;
}

}  // namespace modqcd::io::scidac

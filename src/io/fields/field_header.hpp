#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/geometry.hpp"
#include "comm/records/field_description.hpp"
#include "io/fields/checksum.hpp"
#include "io/fields/encoding.hpp"

namespace modqcd::io {

enum class FileFormat { nersc, ildg, scidac, milc, openqcd, hdf5 };

/// As users write them, in the order of FileFormat.
inline constexpr std::array<std::string_view, 6> format_names{"nersc", "ildg",    "scidac",
                                                              "milc",  "openqcd", "hdf5"};

constexpr std::string_view name_of(FileFormat format) {
  return format_names[static_cast<std::size_t>(format)];
}

/// Chroma and Grid order the numbers of a SciDAC file alike, but each wants its own records.
enum class ScidacLayout { chroma, grid };

inline constexpr std::array<std::string_view, 2> scidac_layout_names{"chroma", "grid"};

/// What its author said about a field. A file keeps the parts that its format has room for.
struct FieldMetadata {
  std::string file_xml{};      ///< ILDG, SciDAC and HDF5; any text will do
  std::string record_xml{};    ///< the same
  std::string logical_name{};  ///< ILDG
  std::string ensemble_id{};   ///< NERSC, as are those below
  std::string ensemble_label{};
  std::int64_t sequence_number = 0;
};

/// What a file says about one field in it, in the same terms for every format.
struct FieldHeader {
  FileFormat format = FileFormat::nersc;
  comm::RecordType type =
      comm::RecordType::gauge();  ///< as it is in memory: doubles, or plain bytes
  Coordinate lattice{};
  Encoding encoding{};
  /// Of the first site, in bytes. It is 0 if the sites are not stored in one piece.
  std::uint64_t data_offset = 0;
  Checksum checksum{};
  /// A file may state each of these any number of times.
  std::vector<double> plaquettes{};
  std::vector<double> link_traces{};
  std::string dataset{};  ///< tells the fields of one file apart
  ScidacLayout scidac_layout = ScidacLayout::chroma;
  FieldMetadata metadata{};

  [[nodiscard]] bool is_gauge() const { return type.kind == comm::FieldKind::gauge; }
  [[nodiscard]] bool is_plain_bytes() const { return type.element == comm::Element::byte; }
  [[nodiscard]] std::size_t site_bytes() const { return encoding.stored_bytes(type.elements); }
  [[nodiscard]] std::uint64_t data_bytes() const { return volume(lattice) * site_bytes(); }
};

}  // namespace modqcd::io

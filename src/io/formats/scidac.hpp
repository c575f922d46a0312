#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/fields/field_header.hpp"
#include "io/input_file.hpp"

/// SciDAC and ILDG files: LIME records of XML around each field's big-endian sites. ILDG adds two
/// records of its own, and may leave out SciDAC's.
namespace modqcd::io::scidac {

inline constexpr std::string_view private_file_xml = "scidac-private-file-xml";
inline constexpr std::string_view file_xml = "scidac-file-xml";
inline constexpr std::string_view private_record_xml = "scidac-private-record-xml";
inline constexpr std::string_view record_xml = "scidac-record-xml";
inline constexpr std::string_view binary_data = "scidac-binary-data";
inline constexpr std::string_view checksum_xml = "scidac-checksum";
inline constexpr std::string_view ildg_format_xml = "ildg-format";
inline constexpr std::string_view ildg_logical_name = "ildg-data-lfn";
inline constexpr std::string_view ildg_binary_data = "ildg-binary-data";
inline constexpr std::string_view grid_format_xml = "grid-format";
inline constexpr std::string_view tmlqcd_info = "xlf-info";
inline constexpr std::string_view tmlqcd_propagator_xml = "etmc-propagator-format";
inline constexpr std::string_view tmlqcd_source_xml = "etmc-source-format";

std::vector<FieldHeader> read_headers(InputFile& file,
                                      const std::optional<Coordinate>& given_lattice);

}  // namespace modqcd::io::scidac

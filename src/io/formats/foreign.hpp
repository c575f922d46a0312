#pragma once

#include <optional>
#include <string_view>

#include "io/input_file.hpp"

namespace modqcd::io {

/// Such as "compressed with gzip; unpack it first", for files that are often taken for fields.
std::optional<std::string_view> foreign_kind(InputFile& file);

}  // namespace modqcd::io

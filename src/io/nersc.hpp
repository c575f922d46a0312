#pragma once

#include "io/gauge_header.hpp"
#include "io/input_file.hpp"

/// The NERSC archive format: lines of "KEY = value" from BEGIN_HEADER to END_HEADER, and then the
/// links in canonical order.
namespace modqcd::io {

bool is_nersc(InputFile& file);

GaugeHeader read_nersc_header(InputFile& file);

}  // namespace modqcd::io

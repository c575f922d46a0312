#pragma once

#include <string>

namespace modqcd::io {

/// Of the library that is loaded, such as "1.10.8, serial".
std::string hdf5_version();

}  // namespace modqcd::io

#pragma once

#include <string>

namespace modqcd::app {

/// What `--version` prints: the source, and all that it was built for and with. Starts neither MPI
/// nor a GPU.
std::string describe_build();

/// Such as "9ecad9c", "9ecad9c-modified" or "unknown". The build writes its definition.
const char* source_commit();

}  // namespace modqcd::app

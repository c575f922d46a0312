#pragma once

#include <string>

namespace modqcd::comm {

/// How the MPI library describes itself, such as "Open MPI v4.1.4, ...". MPI need not be running.
std::string library_version();

}  // namespace modqcd::comm

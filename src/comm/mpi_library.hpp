#pragma once

#include <string>

namespace modqcd::comm {

/// How the MPI library describes itself, such as "Open MPI v4.1.4, ...". MPI need not be running.
std::string library_version();

/// Whether MPI, which must be running, may be called from several threads at once.
bool mpi_allows_threads();

/// Calls an extension `int query(void)` of the MPI library. False if the library lacks it.
bool library_affirms(const std::string& query);

}  // namespace modqcd::comm

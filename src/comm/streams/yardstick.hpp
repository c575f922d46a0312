#pragma once

#include <cstddef>
#include <span>

#include "comm/communicator.hpp"

namespace modqcd::comm {

/// Copies one rank's buffer into another's with plain blocking messages of 4 MiB, as the yardstick
/// for streams. Other ranks do nothing.
void copy_by_raw_mpi(const Communicator& ranks, int from, int to, std::span<std::byte> buffer);

}  // namespace modqcd::comm

#pragma once

#include "comm/communicator.hpp"

namespace modqcd::bench {

/// Bytes read plus bytes written per second, by a plain copy far larger than the caches on all
/// ranks at once. Collective.
double copy_bandwidth(const comm::Communicator& group);

}  // namespace modqcd::bench

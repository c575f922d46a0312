#pragma once

#include "comm/communicator.hpp"

namespace modqcd::test {

/// All ranks of this test program.
const comm::Communicator& world();

/// Runs GoogleTest on every rank, and returns the exit status. Ranks but the first print only
/// their failures.
int run_parallel_tests(int argc, char** argv);

}  // namespace modqcd::test

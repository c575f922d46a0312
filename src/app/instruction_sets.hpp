#pragma once

#include <string>

namespace modqcd::app {

/// The x86 extensions that this build may use, such as "sse4.2 avx avx2 fma". A program that links
/// this checks them before anything else runs, and ends with a message if the CPU lacks one.
std::string needed_instruction_sets();

}  // namespace modqcd::app

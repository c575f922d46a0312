#pragma once

#include <optional>
#include <vector>

#include "comm/communicator.hpp"

namespace modqcd::comm {

/// A launch may mix ranks of the modqcd program with those of outside codes, which use the library.
enum class Member { program, outside };

/// Who is there. The first thing that all ranks of a launch do together.
struct RollCall {
  Communicator everyone;
  std::vector<Member> members;  ///< by rank in `everyone`
  /// The program's ranks, on those ranks.
  std::optional<Communicator> program;

  [[nodiscard]] bool has_outsiders() const;
};

/// Collective. All throw an InputError unless all speak the same protocol version.
RollCall take_roll_call(const Communicator& everyone, Member own);

}  // namespace modqcd::comm

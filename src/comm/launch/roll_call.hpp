#pragma once

#include <optional>
#include <vector>

#include "base/stopwatch.hpp"
#include "comm/backoff.hpp"
#include "comm/communicator.hpp"

namespace modqcd::comm {

/// A launch may mix ranks of the modqcd program with those of outside codes, which use the library.
/// A rank with bad options answers `unable_to_join`, so that the others do not wait for it. The
/// first release answers `program_without_heartbeat`. The numbers are part of the protocol.
enum class Member { program_without_heartbeat, outside, unable_to_join, program };

/// Lists which kind each rank is. Taking it is the first thing that all ranks do together.
struct RollCall {
  Communicator everyone;
  std::vector<Member> members;  ///< by rank in `everyone`
  /// The ranks whose links can all share one communicator, on those ranks. The others are clients
  /// of the first protocol, which need an intercommunicator for each group.
  std::optional<Communicator> link_sharers;
  /// The program's ranks, on those ranks.
  std::optional<Communicator> program;

  [[nodiscard]] bool has_outsiders() const;
};

/// While it exists, a long wait says once that some ranks have not joined. Nobody can tell which.
class JoiningWatch {
 public:
  explicit JoiningWatch(double report_after_seconds);

 private:
  Stopwatch waited_;
  bool has_reported_ = false;
  WorkWhileWaiting work_;
};

/// Collective. All throw an InputError unless all can join and speak the same protocol version.
RollCall take_roll_call(const Communicator& everyone, Member own);

}  // namespace modqcd::comm

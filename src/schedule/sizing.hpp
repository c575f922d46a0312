#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schedule/memory.hpp"

/// What a job would take, before any launch.
namespace modqcd {

struct GroupSize {
  int ranks = 1;
  std::vector<Coordinate> grids;  ///< all that fit, best first
  PerRole<MemoryNeed> by_role{};  ///< on CPUs, with one group in each role
  PerRole<double> on_gpu{};       ///< the bytes on each GPU of such a group
  MemoryNeed alone{};             ///< of a single group that does everything
};

struct Sizing {
  std::map<std::string, std::int64_t> counts;  ///< such as propagators, in the whole job
  StreamedBytes streamed{};                    ///< in the whole job
  std::vector<GroupSize> group_sizes{};        ///< by rising size
};

/// For groups of `ranks`, or else for all sizes up to thousands of ranks. Throws an
/// InputError if no process grid fits.
Sizing size_job(const Job& job, std::optional<int> ranks);

/// The first size at which a solver rank needs at most so many bytes; null if there is none.
const GroupSize* smallest_fit(const Sizing& sizing, double available);

/// Throws an InputError if the job fits none of the sizes, given the memory of one solver rank.
/// If it fits only the larger ones, says so. `origin` is "the given" or "this machine's", say.
std::optional<std::string> check_fit(const Sizing& sizing, double available,
                                     std::string_view origin = "the given");

}  // namespace modqcd

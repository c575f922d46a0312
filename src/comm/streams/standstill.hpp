#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "comm/groups.hpp"

// Finds groups that wait only for each other, from the notes that long waits leave.
//
// A group can end another's wait in two ways: by announcing (an offer, or the end of its stream) or
// by taking an offer. A note says how often its writer has done each, and how much of that it has
// seen of the groups that it awaits. Take a set of groups whose latest notes await only each other,
// with equal counts on both sides. The first of them to go on would need a deed that another did
// after writing its note, and so after going on itself. So none ever goes on, and a note need not
// be withdrawn when its wait ends.

namespace modqcd::comm {

struct WaitNote {
  enum class Reason : std::uint32_t { none, offer_from_any, offer_from_named, free_slot };

  /// What the writer has done towards one group.
  struct Deeds {
    std::uint64_t announced = 0;
    std::uint64_t taken = 0;

    bool operator==(const Deeds&) const = default;
  };

  struct Awaited {
    std::uint64_t group = 0;
    std::uint64_t deeds_seen =
        0;  ///< its takings if the writer needs a slot, else its announcements

    bool operator==(const Awaited&) const = default;
  };

  Reason reason = Reason::none;
  std::vector<Awaited> awaited{};  ///< any one of them can end the wait
  std::string description{};       ///< such as: a field from group 2
  std::vector<Deeds> deeds{};      ///< by group

  bool operator==(const WaitNote&) const = default;
};

/// `group` and all that it waits for, directly or not, if none of them can ever go on. Otherwise
/// empty. `notes` has the latest of each group.
std::vector<GroupIndex> stuck_with(GroupIndex group, const std::vector<WaitNote>& notes);

}  // namespace modqcd::comm

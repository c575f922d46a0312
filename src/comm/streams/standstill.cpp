#include "comm/streams/standstill.hpp"

namespace modqcd::comm {

std::vector<GroupIndex> stuck_with(GroupIndex group, const std::vector<WaitNote>& notes) {
  if (notes[group].reason == WaitNote::Reason::none) return {};
  std::vector<GroupIndex> stuck{group};
  std::vector<bool> is_listed(notes.size());
  is_listed[group] = true;
  for (std::size_t next = 0; next < stuck.size(); ++next) {
    const GroupIndex waiter = stuck[next];
    const bool needs_slot = notes[waiter].reason == WaitNote::Reason::free_slot;
    for (const auto& [other, deeds_seen] : notes[waiter].awaited) {
      if (notes[other].reason == WaitNote::Reason::none) return {};
      const WaitNote::Deeds& deeds = notes[other].deeds[waiter];
      if (deeds_seen != (needs_slot ? deeds.taken : deeds.announced)) return {};
      if (!is_listed[other]) stuck.push_back(static_cast<GroupIndex>(other));
      is_listed[other] = true;
    }
  }
  return stuck;
}

}  // namespace modqcd::comm

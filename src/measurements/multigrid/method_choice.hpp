#pragma once

#include <optional>

#include "measurements/quarks/quark.hpp"
#include "tasks/registry.hpp"

namespace modqcd {

/// Whether its mass is so small that low modes can make its solves slow.
bool is_light(const Quark& quark);

/// Chooses the method for so many solves of the quark that `table` defines. If the job names none,
/// a note says which was chosen. For a multigrid it adds the set-up's task. Leave `solves` empty if
/// they use another operator than the table's, since no set-up or low modes can then serve them.
void choose_method(Quark& quark, const Parameter& table, std::optional<int> solves,
                   TaskSetup& setup);

}  // namespace modqcd

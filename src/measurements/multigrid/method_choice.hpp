#pragma once

#include <optional>

#include "measurements/quarks/quark.hpp"
#include "tasks/registry.hpp"

namespace modqcd {

/// Whether its mass is so small that low modes can make its solves slow.
bool is_light(const Quark& quark);

/// Settles the method for so many solves of a quark, whose table this is. If the job names none, it
/// chooses one and says so in a note. For a multigrid it adds the set-up's task. `solves` is
/// nothing if their operator is not the table's, so that no set-up or low modes can serve them.
void choose_method(Quark& quark, const Parameter& table, std::optional<int> solves,
                   TaskSetup& setup);

}  // namespace modqcd

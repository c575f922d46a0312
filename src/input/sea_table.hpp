#pragma once

#include "base/parameter.hpp"
#include "hmc/sea/sea.hpp"

namespace modqcd::input {

/// Reads the list `sea` of an [hmc] table, the quark tables of the job that it names, and the two
/// tolerances. No ratio may be on a level beyond `last_level`.
hmc::Sea read_sea(const Parameter& table, const Parameter& job, int last_level);

/// The items of a list, which may be empty. Any other value counts as a list of one item.
std::vector<const Parameter*> items_of(const Parameter& value);

}  // namespace modqcd::input

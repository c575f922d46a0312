#pragma once

#include "kernels/gauge/partial_smearing.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {

/// As in smeared_links.hpp.
ObjectName add_smeared_links(const ObjectName& links, const PartialSmearing& partial,
                             TaskGraph& tasks);

}  // namespace modqcd

#pragma once

#include <functional>

#include "hmc/action.hpp"
#include "hmc/sea/sea.hpp"

namespace modqcd::hmc {

/// The gauge action, and then a term for each ratio. Their solves call `interrupt` now and then,
/// on all ranks at once, and it may throw. Collective.
Actions actions_of(
    const GaugeCouplings& couplings, const Sea& sea, const std::vector<Ratio>& ratios,
    const Lattice& lattice, const std::function<void()>& interrupt = [] {});

/// The memory that those actions take on a rank with this many sites.
std::size_t bytes_needed(const Sea& sea, const std::vector<Ratio>& ratios, SiteIndex local_sites);

}  // namespace modqcd::hmc

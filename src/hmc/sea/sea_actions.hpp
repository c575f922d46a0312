#pragma once

#include "hmc/action.hpp"
#include "hmc/sea/sea.hpp"

namespace modqcd::hmc {

/// The gauge action, and then a term for each ratio. Collective.
Actions actions_of(const GaugeCouplings& couplings, const Sea& sea,
                   const std::vector<Ratio>& ratios, const Lattice& lattice);

/// What those hold on a rank with this many sites.
std::size_t bytes_needed(const Sea& sea, const std::vector<Ratio>& ratios, SiteIndex local_sites);

}  // namespace modqcd::hmc

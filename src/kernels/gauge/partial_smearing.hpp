#pragma once

#include "kernels/gauge/link_smearing.hpp"

namespace modqcd {

using Directions = std::array<bool, dimensions>;

/// A smearing within some of the directions.
struct PartialSmearing {
  LinkSmearing smearing{.steps = 0};
  /// Directions whose links stay as they are and are in no staple, beside what `is_spatial` says.
  /// HYP can leave out time alone; it then ends at its second level, and has no use for α1.
  Directions leaves_out{};
};

/// Returns the smeared links, with their halo filled. Collective.
GaugeField smeared_links(const GaugeField& links, const PartialSmearing& partial);

}  // namespace modqcd

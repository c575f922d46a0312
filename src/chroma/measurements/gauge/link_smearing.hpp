#pragma once

#include "chroma/deck.hpp"
#include "kernels/gauge/partial_smearing.hpp"

namespace modqcd::chroma {

/// From a group with a <LinkSmearingType>. It has no steps if it leaves the links as they are.
PartialSmearing read_link_smearing(const Element& group);

/// From a STOUT_FERM_STATE or STOUT_GAUGE_STATE.
PartialSmearing read_stout_state(const Element& state);

/// Equal smearings of the same links share a task.
ObjectName links_after(const PartialSmearing& partial, const ObjectName& links, Deck& deck);

}  // namespace modqcd::chroma

#pragma once

#include <optional>

#include "chroma/deck.hpp"
#include "measurements/sources/smearing.hpp"

namespace modqcd::chroma {

/// Reads the groups that a point or shell <Source> or <Sink> has in common with the others. Nothing
/// if they leave the quark as it is.
std::optional<Smearing> read_smearing(const Element& group, bool is_shell, const ObjectName& links,
                                      Deck& deck);

/// The links of a STOUT_FERM_STATE or STOUT_GAUGE_STATE.
ObjectName stout_state_links(const Element& state, const ObjectName& links, Deck& deck);

}  // namespace modqcd::chroma

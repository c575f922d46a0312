#pragma once

#include "chroma/deck.hpp"
#include "measurements/quarks/quark.hpp"

namespace modqcd::chroma {

/// From the <FermionAction> and the <InvertParam> of a PROPAGATOR's <Param>.
Quark read_quark(const Element& parameters, const std::string& name, Deck& deck);

/// The links that the action sees, which its <FermState> may smear.
ObjectName links_of_action(const Element& parameters, const ObjectName& links, Deck& deck);

}  // namespace modqcd::chroma

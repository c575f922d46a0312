#pragma once

#include <array>

#include "chroma/deck.hpp"
#include "kernels/gauge/partial_smearing.hpp"
#include "measurements/quarks/quark.hpp"

namespace modqcd::chroma {

/// What a <FermState> does to the links.
struct FermionState {
  PartialSmearing links;
  Coordinate boundary{1, 1, 1, 1};
  std::array<double, dimensions> twist{};  ///< in turns, spread evenly over the links

  /// From the group that holds the <FermState>, or else holds the boundary itself.
  static FermionState read(const Element& parent, Deck& deck);
};

/// From a <FermionAction> and its state: all of a quark but its name, its links and its solver.
Quark read_action(const Element& group, const FermionState& state, Deck& deck);

}  // namespace modqcd::chroma

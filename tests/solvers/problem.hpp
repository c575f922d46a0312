#pragma once

#include <string>
#include <vector>

#include "base/quark_action.hpp"
#include "fields/field.hpp"
#include "fields/five_dim/fermion_block.hpp"
#include "support/reference_operator.hpp"

namespace modqcd::test {

/// Tiny lattices, with local extents of 2, 4, 6 and more, on each grid of all ranks that fits.
std::vector<Lattice> solver_lattices();

/// One of those, cut in time if there are several ranks.
Lattice small_lattice();

QuarkAction shamir(int ls);
QuarkAction moebius(int ls);
/// With a different complex boundary phase in each direction.
QuarkAction twisted(QuarkAction action);
/// Twisted, and with other b and c on each slice.
QuarkAction irregular(int ls);
/// Irregular, and with complex b and c.
QuarkAction complex_valued(int ls);

/// An action on a gauge field, for both the solver and the reference.
struct Problem {
  Lattice lattice;
  QuarkAction action;
  reference::Torus torus{lattice.extents()};
  reference::Links links = reference::random_links(torus, 1, 0.2);

  /// With its halo filled.
  [[nodiscard]] GaugeField gauge_field() const;
  [[nodiscard]] reference::MoebiusOperator reference_operator() const;
  [[nodiscard]] std::string description() const;
};

/// A block with these columns, on the sites that its space has.
FermionBlock scattered_columns(const FermionSpace& space, SolverPrecision precision,
                               const std::vector<reference::Fermion5D>& columns);
/// With zeros on the sites that the block lacks. Collective.
std::vector<reference::Fermion5D> gathered_columns(const FermionBlock& block);

/// Links as a 32-bit file gives them: unitary to 1e-7 only.
reference::Links rounded_to_single(reference::Links links);

}  // namespace modqcd::test

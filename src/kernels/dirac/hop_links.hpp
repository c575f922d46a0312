#pragma once

#include <array>

#include "base/quark_action.hpp"
#include "base/solver_precision.hpp"
#include "fields/field.hpp"
#include "fields/five_dim/fermion_block.hpp"

namespace modqcd::dirac {

/// The eight links of each site, U_μ(x) and U_μ(x-μ)†, side by side in the order of the hops and in
/// the arithmetic of one precision.
///
/// With three rows they include the boundary phase, the hop's weight and its -½. With two, which
/// saves a GPU a third of their bytes, they are bare, and a bit for each gives the boundary's sign.
/// Two rows are used only where the third can be rebuilt to the precision's rounding.
class HopLinks {
 public:
  /// The halo of `links` must be filled. Collective.
  HopLinks(const FermionSpace& space, const GaugeField& links, const QuarkAction& action,
           SolverPrecision precision);

  /// Takes other links, into the same memory if they need as many rows. Collective.
  void load(const FermionSpace& space, const GaugeField& links, const QuarkAction& action);

  static std::size_t bytes_needed(SiteIndex local_sites, SolverPrecision precision);

  [[nodiscard]] int rows() const { return rows_; }
  /// Real numbers [hop][row][column][re, im] for each seat, in a CoefficientLayout.
  [[nodiscard]] const DeviceBuffer& entries(Parity p) const {
    return entries_[static_cast<int>(p)];
  }
  /// A byte for each site: bit `hop` is set where the link has a minus sign.
  [[nodiscard]] const DeviceBuffer& signs(Parity p) const { return signs_[static_cast<int>(p)]; }

 private:
  SolverPrecision precision_;
  int rows_ = 0;
  std::array<DeviceBuffer, 2> entries_;
  std::array<DeviceBuffer, 2> signs_;
};

}  // namespace modqcd::dirac

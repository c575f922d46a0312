// MADWF: an exact solve of a long domain-wall action in which a shorter one does the slow part.
//
// The mass enters D only at the walls: D(m) = D(1) - (1 - m) R V†, where R makes the right-hand
// side of a 4D source and V† reads the 4D quark field. So for any residual r,
//
//     δ = D(1)⁻¹ r,      D(m)⁻¹ r = δ + D(m)⁻¹ R η,      η = (1 - m) V† δ.
//
// The Pauli-Villars solve for δ is quick, since its mass is 1. What is left has a 4D source. The
// stand-in solves for that, and slice_weights makes the long action's slices of its solution. A
// *cycle* is these steps, and cycles are repeated on the true residual.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/dirac/domain_wall_operator.hpp"
#include "kernels/dirac/slice_mixing.hpp"
#include "solvers/inverter.hpp"
#include "solvers/omega_fit.hpp"

namespace modqcd {

/// Solves the reduced system of the long action. Its iterations are those of both inner inverters.
class Madwf final : public Inverter {
 public:
  struct Level {
    DomainWallOperator& d;
    Inverter& inverter;  ///< of the reduced operator
  };

  /// The long level's inverter must serve any mass. It does the Pauli-Villars solves and, from the
  /// moment that the cycles stall, whole solves.
  Madwf(Level long_level, Level short_level, const StandIn& stand_in);

  Iterations solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) override;

  /// Says that the next solve starts from zero and has these 4D sources, which saves its first
  /// Pauli-Villars solve. The stand-in starts from `guess`, and uses it up.
  void expect(std::span<const FermionField> sources, const FermionBlock& guess);

  /// The iterations on the short action so far, summed over all columns.
  [[nodiscard]] int short_iterations() const { return short_iterations_; }

  /// In double precision and of the long action, beside those of the inner inverters.
  static constexpr int blocks_needed = 2;

 private:
  struct WallSources {
    std::span<const FermionField> fields;
    FermionBlock guess;
  };
  class Cycles;

  Level long_;
  Level short_;
  DomainWallOperator::Masses own_mass_;
  DomainWallOperator::Masses unit_mass_;
  dirac::SliceMixing lengthen_;
  double error_;                    ///< of the sign function
  std::vector<FermionField> etas_;  ///< by column
  std::optional<WallSources> expected_;
  bool has_stalled_ = false;
  int short_iterations_ = 0;
};

}  // namespace modqcd

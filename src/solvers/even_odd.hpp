#pragma once

#include "solvers/inverter.hpp"

namespace modqcd {

/// Solves D ψ = η for any source on all sites, with an inverter of the reduced operator. It ends by
/// computing the true residual from D itself, and throws a SolveError if that misses the goal.
class EvenOddInverter final : public Inverter {
 public:
  struct Solution {
    FermionBlock psi;
    PerColumn residuals;  ///< |η - D ψ| / |η|
    Iterations iterations;
  };

  EvenOddInverter(EvenOddOperator& d, Inverter& reduced) : d_(d), reduced_(reduced) {}

  Iterations solve(const FermionBlock& eta, const FermionBlock& psi, const Goal& goal) override;

  /// The same in the least memory. It starts from a solution y of the reduced system, which it uses
  /// up.
  Solution solve_for(const RightHandSides& eta, const FermionBlock& y, const Goal& goal);

 private:
  EvenOddOperator& d_;
  Inverter& reduced_;
};

}  // namespace modqcd

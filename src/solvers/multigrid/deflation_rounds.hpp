// Deflation by smoothed compressed modes that another group holds. The solver sends that group its
// residuals r, and adds S Σ_i W c_i c_i† W† S r to its solutions. It applies S itself, so the
// holder needs neither links nor an operator. The modes are not exact, so this is repeated in
// *rounds*, with some iterations in between.
#pragma once

#include <vector>

#include "kernels/dirac/domain_wall_operator.hpp"
#include "solvers/inverter.hpp"
#include "solvers/multigrid/compressed_modes.hpp"

namespace modqcd {

/// The solver's part of a round, for the reduced system. Blocks have one column each. Calls are
/// collective.
class DeflationRound {
 public:
  /// `d` must outlive it.
  explicit DeflationRound(DomainWallOperator& d);

  /// Adds the holder's answer to a solution in double precision.
  void correct(const FermionBlock& answer, const FermionBlock& solution);

  struct Outcome {
    FermionBlock question;  ///< for the holder
    int iterations;
  };
  /// Iterates on the solution for this 4D source, as far as the goal allows.
  Outcome advance(const FermionField& source, const FermionBlock& solution, Goal goal);

 private:
  DomainWallOperator& d_;
  NormalOperator n_;
  Chebyshev smoother_;
};

/// The holder's part. Collective.
std::vector<FermionBlock> answers_to(Blocks questions, const CompressedModes& modes);

}  // namespace modqcd

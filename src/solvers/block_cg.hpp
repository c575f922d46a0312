#pragma once

#include "solvers/inverter.hpp"

namespace modqcd {

/// Conjugate gradients on the normal equations, in which each column searches along the directions
/// of all. They find the low modes together, so a light quark takes several times fewer iterations.
///
/// It iterates in single precision, with reliable updates in double. If the columns are or become
/// linearly dependent, or rounding stalls it, it hands over to `fallback` with a note.
class BlockConjugateGradient final : public Inverter {
 public:
  /// The blocks that it borrows in single precision. It borrows two more in double precision.
  static constexpr int blocks_needed = 4;

  BlockConjugateGradient(LinearOperator& a, Inverter& fallback) : a_(a), fallback_(fallback) {}

  Iterations solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) override;

 private:
  LinearOperator& a_;
  Inverter& fallback_;
};

}  // namespace modqcd

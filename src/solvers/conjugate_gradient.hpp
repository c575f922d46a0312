#pragma once

#include <functional>

#include "fields/five_dim/five_dim_field.hpp"

namespace modqcd {

/// A batch of systems M y = b with the vectors that CG on M†M y = M†b needs: the residual
/// r = M†(b - M y) and the search direction p. Between calls of refresh() it may work in a lower
/// precision. Norms are squared and global.
class NormalEquations {
 public:
  struct Residuals {
    PerColumn system;  ///< |b - M y|²
    PerColumn normal;  ///< |r|²
  };

  virtual ~NormalEquations() = default;

  /// |M p|².
  virtual PerColumn apply_to_direction() = 0;
  /// r -= α M†M p, and returns |r|².
  virtual PerColumn update_residual(const PerColumn& alpha) = 0;
  /// y += α p, then p = r + β p.
  virtual void update_direction(const PerColumn& alpha, const PerColumn& beta) = 0;
  /// y += α p, then computes r afresh in double precision: a reliable update.
  virtual Residuals refresh(const PerColumn& alpha) = 0;
  /// After refresh(): goes on in the next higher precision, if there is one. This loses p.
  virtual bool raise_precision() = 0;
};

struct CgGoal {
  int columns;
  PerColumn reference;  ///< residuals are relative to this squared norm
  double tolerance;     ///< on |b - M y|
  int max_iterations;
  std::function<void(int iteration)> before_iteration;
};

/// Iterates until every column has met the tolerance, and returns the iterations that each took.
/// Throws SolveError. Collective.
std::array<int, max_batch> conjugate_gradient(NormalEquations& system, const CgGoal& goal);

}  // namespace modqcd

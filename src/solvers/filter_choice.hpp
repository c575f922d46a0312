#pragma once

#include <functional>

#include "solvers/hermitian_operator.hpp"

namespace modqcd {

struct FilterChoice {
  Chebyshev polynomial;
  int applications = 0;  ///< of the operator, to make the choice
};

/// A polynomial that lifts the lowest `count` eigenvalues, and a few more, above all others. It
/// comes from an estimate of the spectral density. `between_steps` may throw. Collective.
FilterChoice choose_filter(HermitianOperator& a, int count,
                           const std::function<void()>& between_steps);

}  // namespace modqcd

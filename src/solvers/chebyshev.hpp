#pragma once

#include <functional>

#include "kernels/dirac/linear_operator.hpp"

namespace modqcd {

/// The polynomial T_degree((from + to - 2λ) / (to - from)). It stays within ±1 on [from, to], and
/// rises steeply as λ falls below that.
struct Chebyshev {
  int degree = 0;
  double from = 0;
  double to = 0;
};

/// That polynomial of a hermitian operator, which must outlive it.
class ChebyshevFilter final : public HermitianOperator {
 public:
  ChebyshevFilter(LinearOperator& a, const Chebyshev& polynomial)
      : HermitianOperator(a.space(), a.workspace()), a_(a), polynomial_(polynomial) {}

  void apply(const FermionBlock& in, const FermionBlock& out, const Update& update = {}) override;

 private:
  LinearOperator& a_;
  Chebyshev polynomial_;
};

/// One column of noise in single precision, of norm 1. It depends on `number`, but not on the
/// layout.
FermionBlock starting_vector(const FermionSpace& space, int number);

struct FilterChoice {
  Chebyshev polynomial;
  int applications = 0;  ///< of the operator, to make the choice
};

/// A polynomial that lifts the lowest `count` eigenvalues, and a few more, above all others. It
/// comes from an estimate of the spectral density. `between_steps` may throw. Collective.
FilterChoice choose_filter(LinearOperator& a, int count,
                           const std::function<void()>& between_steps);

}  // namespace modqcd

#pragma once

#include <functional>
#include <vector>

#include "kernels/dirac/linear_operator.hpp"

namespace modqcd {

/// One step on a vector v:  change = momentum × change - length × λ v;  v += change.
struct ChebyshevStep {
  double length;
  double momentum;
};

/// The polynomial T_degree((from + to - 2λ) / (to - from)). It stays within ±1 on [from, to], and
/// rises steeply as λ falls below that.
struct Chebyshev {
  int degree = 0;
  double from = 0;
  double to = 0;

  /// The one of least degree that is at least `height` at λ = 0.
  static Chebyshev rising_to(double height, double from, double to);
  /// The polynomial of this degree whose `from` is chosen to make it exactly `height` at λ = 0.
  static Chebyshev of_degree(int degree, double height, double to);

  [[nodiscard]] double at_zero() const;
  /// The steps that apply the polynomial, divided by its value at 0.
  [[nodiscard]] std::vector<ChebyshevStep> steps() const;
};

/// A Chebyshev polynomial of a hermitian operator. The operator must outlive the filter.
class ChebyshevFilter final : public HermitianOperator {
 public:
  ChebyshevFilter(LinearOperator& a, const Chebyshev& polynomial)
      : HermitianOperator(a.space(), a.workspace()), a_(a), polynomial_(polynomial) {}

  void apply(const FermionBlock& in, const FermionBlock& out, const Update& update = {}) override;

 private:
  LinearOperator& a_;
  Chebyshev polynomial_;
};

/// Applies that polynomial in place, divided by its value at 0. Collective.
void damp(LinearOperator& a, const Chebyshev& polynomial, const FermionBlock& v);

/// One column of noise in single precision, of norm 1. It depends on `number`, but not on the
/// layout.
FermionBlock starting_vector(const FermionSpace& space, int number);

/// A little more than the highest eigenvalue of a positive operator. Collective.
double top_of_spectrum(LinearOperator& a);

struct FilterChoice {
  Chebyshev polynomial;
  int applications = 0;  ///< of the operator, to make the choice
};

/// A polynomial that lifts the lowest `count` eigenvalues, and a few more, above all others. It
/// comes from an estimate of the spectral density. `between_steps` may throw. Collective.
FilterChoice choose_filter(LinearOperator& a, int count,
                           const std::function<void()>& between_steps);

}  // namespace modqcd

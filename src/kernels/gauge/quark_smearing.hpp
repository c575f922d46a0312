#pragma once

#include <array>
#include <optional>

#include "fields/field.hpp"

/// Shifts and smears quarks. docs/measurements.md has the formulas. All calls are collective.
namespace modqcd {

/// U_μ(x) S(x+μ)
PropagatorField from_ahead(const GaugeField& links, const PropagatorField& propagator, int mu);

struct Gaussian {
  double width = 0;
  int steps = 1;
  /// k in units of 2π/L. H has the links exp(-i k_i) U_i, and so favours the wave exp(i k·x).
  std::array<double, 3> momentum{};
};

/// Repeats ψ += w²/(4N) (Hψ - 6ψ), on one fermion after another.
class GaussianSmearing {
 public:
  GaussianSmearing(const GaugeField& links, const Gaussian& shape);

  /// Smears ψ in place. If it vanishes outside one global time slice, name that to save work.
  void operator()(const FermionField& psi, std::optional<int> only_slice = {}) const;

 private:
  GaugeField links_;
  Gaussian shape_;
  FermionField front_;
  FermionField back_;
};

}  // namespace modqcd

#pragma once

#include <vector>

#include "kernels/dirac/walls.hpp"

namespace modqcd {

/// Sums over the global time slices t = 0 … T-1, not yet counted from the source.
struct WardSums {
  std::vector<double> pp;
  std::vector<double> pj5q;
  std::vector<double> pa0;  ///< empty unless b and c are constant
};

/// Adds up the WardSums of the columns of a solve, as they come. All calls are collective.
///
/// Exchanging s with r = Ls-1-s turns one term of j_s into the other and flips σ_s. What is left is
/// pa0 = Σ_x Σ_s σ_s Re χ_s(x)† γ5 (1 - γt) U_t(x) χ_r(x+t) / (b + c).
class WardSummer {
 public:
  WardSummer(const GaugeField& links, QuarkAction action);

  void add(const Walls& walls, const FermionBlock& psi);
  [[nodiscard]] WardSums sums() const;

 private:
  void add_current(const FermionBlock& chi, int column);

  GaugeField links_;
  QuarkAction action_;
  FermionField slice_;
  FermionField mirror_slice_;
  Field current_;
  WardSums sums_;
};

}  // namespace modqcd

#pragma once

#include <complex>
#include <vector>

#include "fields/field.hpp"

namespace modqcd::dirac {

/// Sums the time component of the conserved axial current, slice by slice and column by column.
///
/// Exchanging s with r = Ls-1-s turns one term of j_s into the other and flips σ_s. What is left is
/// pa0 = Σ_x Σ_s σ_s Re χ_s(x)† γ5 (1 - γt) U_t(x) χ_r(x+t) / (b + c).
class AxialCurrent {
 public:
  AxialCurrent(const GaugeField& links, std::complex<double> time_boundary);

  /// Adds weight Re χ_s† γ5 (1 - γt) U_t χ_r(x+t). The halo of χ_r must be filled.
  void add(double weight, const FermionField& chi_s, const FermionField& chi_r);

  /// By global time slice. Collective.
  [[nodiscard]] std::vector<double> slice_sums() const;

 private:
  GaugeField links_;
  std::complex<double> time_boundary_;
  Field density_;
};

}  // namespace modqcd::dirac
